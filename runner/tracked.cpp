#include "runner/tracked.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <limits>

#include "ir/scalar.h"
#include "support/diagnostic.h"

namespace lw::runner {
namespace {

using ir::OpKind;
using ir::Type;

constexpr double kNoBound = std::numeric_limits<double>::infinity();
/// The error allowed to the C library's functions, in units of rounding.
constexpr float kLibraryRoundings = 4;

float unit(Type type) { return type == Type::F32 ? 0x1p-24F : 0x1p-53F; }

Tracked after_rounding(Tracked value, Type type, float count = 1) {
  // Whole numbers up to 1 / u are all representable, and so is every partial result.
  value.is_whole =
      value.is_whole && (value.magnitude * unit(type) <= 1 || !std::isfinite(value.precise));
  if (value.is_whole) return value;
  value.roundings += count * unit(type);
  // An underflow errs by up to u times the least normal number.
  value.magnitude = std::max(value.magnitude, type == Type::F32 ? FLT_MIN : DBL_MIN);
  if (!(value.magnitude <= (type == Type::F32 ? FLT_MAX : DBL_MAX))) value.magnitude = kNoBound;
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
    default: fail(Problem::Internal, "not an operation on floating-point numbers");
  }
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
    result.rounded = type == Type::F32 ? static_cast<float>(a.rounded) : a.rounded;
  } else {
    result.rounded = real_operation(kind, type, a.rounded, b.rounded, c.rounded);
  }
  return result;
}

bool is_clear_cut(const Tracked& a, const Tracked& b) {
  const double slack = a.bound() + b.bound();
  return slack == 0 || std::abs(a.precise - b.precise) > slack;
}

}  // namespace lw::runner
