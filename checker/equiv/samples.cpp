#include "checker/equiv/samples.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "ir/scalar.h"

namespace lw::checker::equiv {
namespace {

Wide small_number(Flavour flavour, std::uint64_t dice) {
  return flavour == Flavour::Natural ? Wide{dice % 8} + 1 : Wide{dice % 15} - 7;
}

double real_sample(Type type, Flavour flavour, std::uint64_t dice) {
  const ir::FloatFormat format = ir::format_of(type);
  const double sign = (dice >> 40) % 2 == 0 ? 1 : -1;
  switch (flavour) {
    case Flavour::Rough:
      return sign * std::ldexp(static_cast<double>(dice >> 11), static_cast<int>(dice % 7) - 55);
    case Flavour::Edges: {
      const std::array edges = {
          0.0, 0.0, 1.0, 0.5, 2.5, HUGE_VAL, double{NAN}, format.largest(), format.least(), 0x1p31};
      return sign * edges.at(dice % edges.size());
    }
    case Flavour::Extremes: return sign * 0.0;
    default: return static_cast<double>(small_number(flavour, dice));
  }
}

}  // namespace

std::uint64_t scrambled(std::uint64_t seed, std::uint64_t more) {
  std::uint64_t word = seed * 0xD1342543DE82EF95 + more + 0x9E3779B97F4A7C15;
  word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9;
  word = (word ^ word >> 27) * 0x94D049BB133111EB;
  return word ^ word >> 31;
}

Wide sample(Type type, const ir::Interval& range, Flavour flavour, std::uint64_t seed) {
  const std::uint64_t dice = scrambled(seed, 0);
  if (ir::is_float(type))
    return real_bits(ir::rounded(real_sample(type, flavour, dice), type), type);
  const Wide count = range.high - range.low + 1;
  const Wide limit = (dice >> 40) % 2 == 0 ? range.low : range.high;
  if (flavour == Flavour::Rough) return range.low + Wide{dice} % count;
  if (flavour == Flavour::Extremes) return limit;
  Wide value = small_number(flavour, dice);
  if (flavour == Flavour::Edges) {
    const Wide power = Wide{1} << ((8 << (dice >> 8) % 4) - static_cast<int>((dice >> 16) % 2));
    const std::array centres = {Wide{0}, limit, power, -power};
    value = centres.at(dice % centres.size()) + Wide{(dice >> 24) % 3} - 1;
    return std::clamp(value, range.low, range.high);
  }
  if (value >= range.low && value <= range.high) return value;
  return range.low + (value < 0 ? -value : value) % count;
}

}  // namespace lw::checker::equiv
