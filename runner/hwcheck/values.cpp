#include "runner/hwcheck/values.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "ir/scalar.h"

namespace lw::runner::hwcheck {
namespace {

using ir::Type;

/// The fields of a float.
struct Format {
  int fraction_bits;
  int exponent_bits;

  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  std::uint64_t least_normal() const { return std::uint64_t{1} << fraction_bits; }
  std::uint64_t sign() const { return least_normal() << exponent_bits; }
  std::uint64_t infinity() const { return sign() - least_normal(); }
  std::uint64_t power(int exponent) const {
    return least_normal() *
           static_cast<std::uint64_t>(std::clamp(exponent, 1 - bias(), bias()) + bias());
  }
};

Format fields_of(Type type) {
  const int digits = ir::format_of(type).digits;
  return {digits - 1, 8 * ir::bytes(type) - digits};
}

/// Drops the bits that the type does not have, and makes a NaN quiet.
std::int64_t fitted(Type type, std::uint64_t bits) {
  if (type == Type::Bool) return static_cast<std::int64_t>(bits & 1);
  bits &= ~std::uint64_t{0} >> (64 - 8 * ir::bytes(type));
  if (ir::is_float(type)) {
    const Format format = fields_of(type);
    if ((bits & ~format.sign()) > format.infinity()) bits |= format.least_normal() / 2;
  }
  return static_cast<std::int64_t>(bits);
}

std::int64_t whole(Type type, std::int64_t value) {
  if (!ir::is_float(type)) return fitted(type, static_cast<std::uint64_t>(value));
  return ir::to_bits({.real = static_cast<double>(value)}, type);
}

/// Where conversions, saturation and shifts change their behaviour.
std::uint64_t near_limit(Type type, Random& random) {
  constexpr std::array kExponents = {-25, -24, -14, -1, 0,  3,  4,  5,  6,  7,  8,
                                     11,  15,  16,  23, 24, 31, 32, 52, 53, 63, 64};
  const int exponent = kExponents[random.below(kExponents.size())];
  const std::uint64_t nudge = random.below(3) - 1;
  if (ir::is_float(type)) {
    const Format format = fields_of(type);
    return (format.power(exponent) + nudge) | (random.one_in(2) ? format.sign() : 0);
  }
  const std::uint64_t size = std::uint64_t{1} << (std::abs(exponent) % (8 * ir::bytes(type)));
  return (random.one_in(2) ? size : -size) + nudge;
}

/// A number whose last set bit is anywhere, so that rounding it meets ties.
std::uint64_t short_number(Type type, Random& random) {
  const std::size_t width = 8 * static_cast<std::size_t>(ir::bytes(type));
  if (!ir::is_float(type)) {
    const std::uint64_t size = random.next() >> (63 - random.below(width))
                                                    << random.below(width / 2);
    return random.one_in(2) ? size : -size;
  }
  const Format format = fields_of(type);
  const std::size_t place = random.below(static_cast<std::size_t>(format.fraction_bits));
  const std::uint64_t fraction = ((random.next() | 1) << place) % format.least_normal();
  return format.power(static_cast<int>(random.below(std::min<std::size_t>(width + 8, 70))) - 4) |
         fraction | (random.one_in(2) ? format.sign() : 0);
}

std::int64_t moderate(Type type, Random& random) {
  if (!ir::is_float(type)) {
    const std::size_t below_zero = ir::is_unsigned(type) ? 0 : 16;
    return fitted(type, random.below(64) - below_zero);
  }
  const Format format = fields_of(type);
  return fitted(type, format.power(static_cast<int>(random.below(11)) - 4) |
                          (random.next() & (format.sign() | (format.least_normal() - 1))));
}

}  // namespace

std::int64_t edge(Type type, std::size_t number) {
  number %= kEdgeCount;
  if (type == Type::Bool) return fitted(type, number);
  if (ir::is_float(type)) {
    const Format f = fields_of(type);
    const std::array<std::uint64_t, kEdgeCount / 2> sizes = {0,
                                                             f.power(0),
                                                             f.infinity(),
                                                             f.infinity() + 1,
                                                             f.infinity() - 1,
                                                             1,
                                                             f.power(-1),
                                                             f.power(1) + f.least_normal() / 4};
    return fitted(type, sizes[number / 2] | (number % 2 == 0 ? 0 : f.sign()));
  }
  const std::uint64_t width = 8 * static_cast<std::uint64_t>(ir::bytes(type));
  const std::uint64_t top = std::uint64_t{1} << (width - 1);
  const std::uint64_t half = std::uint64_t{1} << (width / 2);
  const std::array<std::uint64_t, kEdgeCount> values = {
      0,         1,     ~0ULL,    top,  top - 1,      top + 1,  2,           ~1ULL,
      width - 1, width, half - 1, half, half / 2 - 1, half / 2, -(half / 2), -(half / 2) - 1};
  return fitted(type, values[number]);
}

std::int64_t draw(Type type, Spread spread, Random& random) {
  if (type == Type::Bool) return fitted(type, random.next());
  const auto below = [&](std::size_t end) { return static_cast<std::int64_t>(random.below(end)); };
  switch (spread) {
    case Spread::Bits: return fitted(type, random.next());
    case Spread::Moderate: return moderate(type, random);
    case Spread::Whole: return whole(type, below(17) - 8);
    case Spread::Count: return whole(type, below(8 * static_cast<std::size_t>(ir::bytes(type))));
    case Spread::Small: return whole(type, 1 + below(3));
    case Spread::Binary: return whole(type, below(2));
    case Spread::Mixed: break;
  }
  switch (random.below(6)) {
    case 0: return edge(type, random.next());
    case 1: return fitted(type, near_limit(type, random));
    case 2: return fitted(type, random.next());
    case 3: return moderate(type, random);
    default: return fitted(type, short_number(type, random));
  }
}

double ulp(Type type, double value) {
  const Format format = fields_of(type);
  return std::ldexp(1.0, std::max(std::ilogb(value), 1 - format.bias()) - format.fraction_bits);
}

}  // namespace lw::runner::hwcheck
