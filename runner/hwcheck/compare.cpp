#include "runner/hwcheck/compare.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "ir/scalar.h"
#include "runner/hwcheck/values.h"

namespace lw::runner::hwcheck {
namespace {

using namespace ir;

constexpr std::size_t kMostShown = 64;

std::size_t count(std::string_view elements, Type type) {
  return elements.size() / static_cast<std::size_t>(bytes(type));
}

std::string shown(std::int64_t bits, Type type) { return to_string(from_bits(bits, type), type); }

bool is_nan(std::int64_t bits, Type type) {
  return is_float(type) && std::isnan(from_bits(bits, type).real);
}

/// In units in the last place of `type`. Zeros, infinities and NaN must be met exactly.
double error(double actual, double exact, Type type) {
  const double rounded = ir::rounded(exact, type);
  if (std::isnan(actual) || std::isnan(exact))
    return std::isnan(actual) == std::isnan(exact) ? 0 : HUGE_VAL;
  if (std::isinf(actual) || std::isinf(rounded) || exact == 0)
    return actual == rounded && std::signbit(actual) == std::signbit(rounded) ? 0 : HUGE_VAL;
  return std::abs(actual - exact) / ulp(type, exact);
}

}  // namespace

std::optional<std::string> difference(const Check& check, const Sample& sample, std::size_t operand,
                                      std::string_view actual, double& worst_ulps) {
  const Operand& about = check.operands[operand];
  const Contents& contents = sample.operands[operand];
  const Type type = about.declared->type;
  const bool is_measured = check.is_approximate && about.is_result;
  if (!is_measured && actual == contents.after) return std::nullopt;
  for (std::size_t e = 0; e < count(actual, type); ++e) {
    const std::int64_t got = element_at(actual, e, type);
    const std::int64_t wanted = element_at(contents.after, e, about.symbol->type);
    std::string bound;
    if (is_measured) {
      const double ulps = error(from_bits(got, type).real, from_bits(wanted, Type::F64).real, type);
      worst_ulps = std::max(worst_ulps, ulps);
      if (ulps <= check.instruction->ulps) continue;
      bound = fmt::format(": {:.2f} ulp away, and its 'ulps' is {}", ulps, check.instruction->ulps);
    } else if (got == wanted || (is_nan(got, type) && is_nan(wanted, type)) ||
               (check.instruction->own_rounding && is_float(type) &&
                from_bits(got, type).real == from_bits(wanted, type).real)) {
      continue;
    }
    const std::int64_t at = contents.first + static_cast<std::int64_t>(e);
    const std::int64_t lanes =
        about.kind == Kind::Tile ? *constant(about.declared->shape.back()) : 0;
    const std::string& name = about.declared->name;
    const std::string place = about.kind == Kind::Number ? "the result"
                              : about.kind == Kind::Row  ? fmt::format("lane {}", at)
                              : lanes != 0 ? fmt::format("{}[{}][{}]", name, at / lanes, at % lanes)
                                           : fmt::format("{}[{}]", name, at);
    return fmt::format("{} is {}, but the description gives {}{}", place, shown(got, type),
                       shown(wanted, about.symbol->type), bound);
  }
  return std::nullopt;
}

Words list_inputs(const Check& check, const Sample& sample) {
  Words lines;
  for (std::size_t o = 0; o < check.instruction->parameters.size(); ++o) {
    const Operand& operand = check.operands[o];
    const Contents& contents = sample.operands[o];
    const Symbol& symbol = *operand.declared;
    if (operand.is_result) continue;
    if (operand.kind == Kind::Scalar) {
      lines.push_back(fmt::format("{} = {}", symbol.name, to_string(contents.scalar, symbol.type)));
      continue;
    }
    const std::size_t size = count(contents.before, symbol.type);
    Words elements;
    for (std::size_t e = 0; e < std::min(size, kMostShown); ++e)
      elements.push_back(shown(element_at(contents.before, e, symbol.type), symbol.type));
    if (size > kMostShown) elements.emplace_back("...");
    const std::string from = contents.first == 0 ? "" : fmt::format(" + {}", contents.first);
    lines.push_back(fmt::format("{}{} = {{{}}}", symbol.name, from, fmt::join(elements, ", ")));
  }
  return lines;
}

}  // namespace lw::runner::hwcheck
