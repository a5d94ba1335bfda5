#include "runner/tracked.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <limits>

#include "ir/math_function.h"
#include "ir/scalar.h"
#include "support/diagnostic.h"

namespace lw::runner {
namespace {

using ir::OpKind;
using ir::Type;

constexpr double kNoBound = std::numeric_limits<double>::infinity();
/// The error allowed to the C library's functions, in units of rounding.
constexpr float kLibraryRoundings = 4;

float unit(Type type) {
  return 1 / static_cast<float>(std::int64_t{1} << ir::format_of(type).digits);
}

std::pair<double, double> normal_range(Type type) {
  if (type == Type::F32) return {FLT_MIN, FLT_MAX};
  if (type == Type::F64) return {DBL_MIN, DBL_MAX};
  return {ir::format_of(type).least_normal(), ir::format_of(type).largest()};
}

Tracked after_rounding(Tracked value, Type type, float count = 1) {
  // Whole numbers up to 1 / u are all representable, and so is every partial result.
  value.is_whole =
      value.is_whole && (value.magnitude * unit(type) <= 1 || !std::isfinite(value.precise));
  if (value.is_whole) return value;
  value.roundings += count * unit(type);
  // An underflow errs by up to u times the least normal number.
  const auto [least, largest] = normal_range(type);
  value.magnitude = std::max(value.magnitude, least);
  if (!(value.magnitude <= largest)) value.magnitude = kNoBound;
  return value;
}

Tracked sum(const Tracked& a, const Tracked& b, long double precise) {
  return {.precise = precise,
          .magnitude = a.magnitude + b.magnitude,
          .roundings = std::max(a.roundings, b.roundings),
          .is_whole = a.is_whole && b.is_whole};
}

Tracked product(const Tracked& a, const Tracked& b) {
  return {.precise = a.precise * b.precise,
          .magnitude = a.magnitude * b.magnitude,
          .roundings = a.roundings + b.roundings,
          .is_whole = a.is_whole && b.is_whole};
}

/// `function` must be monotonic within the bound of `x`.
Tracked through(long double (*function)(long double), const Tracked& x) {
  Tracked y{.precise = function(x.precise), .roundings = x.roundings};
  y.magnitude = static_cast<double>(std::abs(y.precise));
  if (x.roundings == 0) return y;
  const auto spread = static_cast<double>(
      std::abs(function(x.precise + x.bound()) - function(x.precise - x.bound())));
  y.magnitude = std::isnan(spread) ? kNoBound : std::max(y.magnitude, spread / (2 * x.roundings));
  return y;
}

Tracked reciprocal(const Tracked& x) {
  Tracked y = through([](long double v) { return 1 / v; }, x);
  if (x.bound() >= std::abs(x.precise)) y.magnitude = kNoBound;
  return y;
}

Tracked extremum(OpKind kind, const Tracked& a, const Tracked& b) {
  const bool second = kind == OpKind::Min ? b.precise < a.precise : a.precise < b.precise;
  Tracked chosen = second ? b : a;
  if (is_clear_cut(a, b)) return chosen;
  chosen.magnitude = std::max(a.magnitude, b.magnitude);
  chosen.roundings = std::max(a.roundings, b.roundings);
  chosen.is_whole = false;
  return chosen;
}

/// For a function that may jump or turn. Its slope is sampled at the ends of its arguments' bounds.
Tracked sampled(const ir::MathFunction& function, Type type, const Tracked& a, const Tracked& b) {
  const auto at = [&](int side_a, int side_b) {
    return function.of_doubles(static_cast<double>(a.precise + side_a * a.bound()),
                               static_cast<double>(b.precise + side_b * b.bound()));
  };
  const float roundings = a.roundings + b.roundings;
  if (roundings == 0 && function.is_exact)
    return Tracked::given(real_operation(function.kind, type, a.rounded, b.rounded, 0));
  Tracked y{.precise = at(0, 0), .roundings = roundings};
  y.magnitude = std::abs(at(0, 0));
  for (const int side_a : {-1, 1}) {
    for (const int side_b : {-1, 1}) {
      const double spread =
          roundings == 0 ? 0 : std::abs(at(side_a, side_b) - at(0, 0)) / roundings;
      y.magnitude = std::isnan(spread) ? kNoBound : std::max(y.magnitude, spread);
    }
  }
  return after_rounding(y, type, 2 * kLibraryRoundings);
}

Tracked precisely(OpKind kind, Type type, const Tracked& a, const Tracked& b, const Tracked& c) {
  const auto library = [&](long double (*function)(long double)) {
    return after_rounding(through(function, a), type, kLibraryRoundings);
  };
  switch (kind) {
    case OpKind::Add: return after_rounding(sum(a, b, a.precise + b.precise), type);
    case OpKind::Sub: return after_rounding(sum(a, b, a.precise - b.precise), type);
    case OpKind::Mul: return after_rounding(product(a, b), type);
    case OpKind::Div: return after_rounding(product(a, reciprocal(b)), type, 2);
    case OpKind::Fma:
      return after_rounding(sum(product(a, b), c, a.precise * b.precise + c.precise), type, 2);
    case OpKind::Neg: return {-a.precise, 0, a.magnitude, a.roundings, a.is_whole};
    case OpKind::Abs: return {std::abs(a.precise), 0, a.magnitude, a.roundings, a.is_whole};
    case OpKind::Min:
    case OpKind::Max: return extremum(kind, a, b);
    case OpKind::Sqrt: return library(::sqrtl);
    case OpKind::Exp: return library(::expl);
    case OpKind::Log: return library(::logl);
    case OpKind::Tanh: return library(::tanhl);
    case OpKind::Cast: return type == Type::F64 ? a : after_rounding(a, type);
    case OpKind::Fmin:
    case OpKind::Fmax:
      if (std::isnan(a.precise) || std::isnan(b.precise)) return std::isnan(a.precise) ? b : a;
      return extremum(kind == OpKind::Fmin ? OpKind::Min : OpKind::Max, a, b);
    default: break;
  }
  const ir::MathFunction* function = ir::math_function(kind);
  if (function == nullptr) fail(Problem::Internal, "not an operation on floating-point numbers");
  return sampled(*function, type, a, b);
}

}  // namespace

Tracked Tracked::given(double value) {
  return {.precise = value,
          .rounded = value,
          .magnitude = std::abs(value),
          .is_whole = std::isnan(value) || value == std::trunc(value)};
}

double Tracked::bound() const {
  if (roundings == 0) return 0;
  return roundings < 1 && std::isfinite(magnitude) ? 2 * magnitude * roundings : kNoBound;
}

Tracked tracked_operation(OpKind kind, Type type, const Tracked& a, const Tracked& b,
                          const Tracked& c) {
  Tracked result = precisely(kind, type, a, b, c);
  if (kind == OpKind::Cast) {
    result.rounded = ir::rounded(a.rounded, type);
  } else {
    result.rounded = real_operation(kind, type, a.rounded, b.rounded, c.rounded);
  }
  return result;
}

Tracked shortened(Tracked factor, float unit) {
  if (factor.is_whole && !(factor.magnitude * unit > 1)) return factor;
  factor.is_whole = false;
  factor.roundings += unit;
  return factor;
}

bool is_clear_cut(const Tracked& a, const Tracked& b) {
  const double slack = a.bound() + b.bound();
  return slack == 0 || std::abs(a.precise - b.precise) > slack;
}

}  // namespace lw::runner
