#include "runner/contents.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "runner/random.h"

namespace lw::runner {
namespace {

using ir::Type;
using ir::Wide;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Wide between(Wide low, Wide high, std::uint64_t noise) { return low + noise % (high - low + 1); }

double special_real(Type type, Flavor flavor, std::uint64_t noise) {
  const ir::FloatFormat format = ir::format_of(type);
  const std::array<double, 6> values = {
      0.0, kInfinity, std::nan(""), format.largest(), format.least_normal(), format.least()};
  const double value = values.at(noise / 2 % (flavor == Flavor::Extreme ? values.size() : 3));
  return noise % 2 == 0 ? value : -value;
}

}  // namespace

std::string_view name(Flavor flavor) {
  switch (flavor) {
    case Flavor::Whole: return "small whole numbers";
    case Flavor::Rough: return "random data";
    case Flavor::Zeros: return "data with zeros";
    case Flavor::NonFinite: return "whole numbers, infinities and NaN";
    case Flavor::Extreme: break;
  }
  return "data with extreme values";
}

Contents::Contents(const ir::Kernel& kernel, std::size_t position, const Recipe& recipe,
                   const Scope& scope)
    : type_(kernel.parameters[position]->type),
      recipe_(recipe),
      low_{.real = -kInfinity},
      high_{.real = kInfinity} {
  recipe_.seed = scramble(scramble(recipe.seed) + position);
  if (!ir::is_float(type_)) {
    const Type stored = type_ == Type::Index ? Type::I64 : type_;
    low_.integer = ir::lowest(stored);
    high_.integer = ir::highest(stored);
  }
  for (const ir::ValueRange& range : kernel.ranges) {
    if (range.array != kernel.parameters[position]) continue;
    has_range_ = true;
    const Scalar low = scope.value(range.low).value_or(high_);
    const Scalar high = scope.value(range.high).value_or(low_);
    low_ = {std::max(low_.integer, low.integer), std::max(low_.real, low.real)};
    high_ = {std::min(high_.integer, high.integer), std::min(high_.real, high.real)};
  }
}

bool Contents::is_impossible() const {
  return ir::is_float(type_) ? !(low_.real <= high_.real) : low_.integer > high_.integer;
}

/// Special values are dense in some arrays and sparse in others: one NaN hides a whole sum.
bool Contents::is_special(std::uint64_t noise) const {
  const std::uint64_t rarity = std::uint64_t{4} << (2 * (recipe_.seed % 4));
  return (recipe_.flavor == Flavor::NonFinite || recipe_.flavor == Flavor::Extreme) &&
         scramble(noise) % rarity == 0;
}

double Contents::real_at(std::uint64_t noise) const {
  if (is_special(noise)) return special_real(type_, recipe_.flavor, noise);
  const double fraction = static_cast<double>(noise >> 11) * 0x1p-53;
  switch (recipe_.flavor) {
    case Flavor::Zeros: return recipe_.seed % 3 != 0 ? -0.0 : static_cast<double>(noise % 3);
    case Flavor::Whole:
    case Flavor::NonFinite:
      return static_cast<double>(between(recipe_.positive ? 1 : -4, 4, noise));
    case Flavor::Rough:
    case Flavor::Extreme: break;
  }
  if (std::isfinite(high_.real - low_.real)) return std::lerp(low_.real, high_.real, fraction);
  return std::lerp(recipe_.positive ? 0.25 : -2.0, 2.0, fraction);
}

Wide Contents::integer_at(std::uint64_t noise) const {
  if (recipe_.flavor == Flavor::Extreme && is_special(noise)) {
    return noise % 2 == 0 ? low_.integer : high_.integer;
  }
  if (recipe_.flavor == Flavor::Zeros) return noise % 2;
  const bool small = recipe_.flavor == Flavor::Whole || recipe_.flavor == Flavor::NonFinite;
  // Large values of a wide signed type would mostly overflow, and the input be wasted.
  const bool wide_signed = ir::is_signed(type_) && ir::bytes(type_) >= 4 && !has_range_;
  const Wide reach = small ? 9 : (wide_signed ? 1000 : Wide{1} << 64);
  const auto within = [&](Wide value) { return std::clamp(value, low_.integer, high_.integer); };
  return between(within(recipe_.positive ? 1 : -reach), within(reach), noise);
}

Scalar Contents::at(std::int64_t offset) const {
  if (is_impossible()) return {};
  const std::uint64_t noise = scramble(recipe_.seed + static_cast<std::uint64_t>(offset));
  if (!ir::is_float(type_)) return {.integer = integer_at(noise)};
  double value = real_at(noise);
  if (has_range_) value = std::isnan(value) ? low_.real : std::clamp(value, low_.real, high_.real);
  return as_scalar(value, type_);
}

std::vector<Contents> contents_of(const ir::Kernel& kernel, const Arguments& arguments,
                                  const Recipe& recipe) {
  const Scope scope(kernel, arguments);
  std::vector<Contents> all;
  all.reserve(arguments.size());
  for (std::size_t p = 0; p < arguments.size(); ++p) all.emplace_back(kernel, p, recipe, scope);
  return all;
}

}  // namespace lw::runner
