#include "ir/math_function.h"

#include <array>
#include <cmath>

namespace lw::ir {
namespace {

template <class Function>
constexpr MathFunction entry(OpKind kind, std::string_view name, int arity, bool is_exact,
                             Function function) {
  return {kind, name, arity, is_exact, function, function};
}

/// In the order of `OpKind`.
constexpr std::array kFunctions = {
    entry(OpKind::Floor, "floor", 1, true, [](auto a, auto) { return std::floor(a); }),
    entry(OpKind::Ceil, "ceil", 1, true, [](auto a, auto) { return std::ceil(a); }),
    entry(OpKind::Trunc, "trunc", 1, true, [](auto a, auto) { return std::trunc(a); }),
    entry(OpKind::Round, "round", 1, true, [](auto a, auto) { return std::round(a); }),
    entry(OpKind::Rint, "rint", 1, true, [](auto a, auto) { return std::rint(a); }),
    entry(OpKind::Cbrt, "cbrt", 1, false, [](auto a, auto) { return std::cbrt(a); }),
    entry(OpKind::Exp2, "exp2", 1, false, [](auto a, auto) { return std::exp2(a); }),
    entry(OpKind::Expm1, "expm1", 1, false, [](auto a, auto) { return std::expm1(a); }),
    entry(OpKind::Log2, "log2", 1, false, [](auto a, auto) { return std::log2(a); }),
    entry(OpKind::Log10, "log10", 1, false, [](auto a, auto) { return std::log10(a); }),
    entry(OpKind::Log1p, "log1p", 1, false, [](auto a, auto) { return std::log1p(a); }),
    entry(OpKind::Sin, "sin", 1, false, [](auto a, auto) { return std::sin(a); }),
    entry(OpKind::Cos, "cos", 1, false, [](auto a, auto) { return std::cos(a); }),
    entry(OpKind::Tan, "tan", 1, false, [](auto a, auto) { return std::tan(a); }),
    entry(OpKind::Asin, "asin", 1, false, [](auto a, auto) { return std::asin(a); }),
    entry(OpKind::Acos, "acos", 1, false, [](auto a, auto) { return std::acos(a); }),
    entry(OpKind::Atan, "atan", 1, false, [](auto a, auto) { return std::atan(a); }),
    entry(OpKind::Sinh, "sinh", 1, false, [](auto a, auto) { return std::sinh(a); }),
    entry(OpKind::Cosh, "cosh", 1, false, [](auto a, auto) { return std::cosh(a); }),
    entry(OpKind::Asinh, "asinh", 1, false, [](auto a, auto) { return std::asinh(a); }),
    entry(OpKind::Acosh, "acosh", 1, false, [](auto a, auto) { return std::acosh(a); }),
    entry(OpKind::Atanh, "atanh", 1, false, [](auto a, auto) { return std::atanh(a); }),
    entry(OpKind::Erf, "erf", 1, false, [](auto a, auto) { return std::erf(a); }),
    entry(OpKind::Erfc, "erfc", 1, false, [](auto a, auto) { return std::erfc(a); }),
    entry(OpKind::Lgamma, "lgamma", 1, false, [](auto a, auto) { return std::lgamma(a); }),
    entry(OpKind::Tgamma, "tgamma", 1, false, [](auto a, auto) { return std::tgamma(a); }),
    entry(OpKind::Pow, "pow", 2, false, [](auto a, auto b) { return std::pow(a, b); }),
    entry(OpKind::Atan2, "atan2", 2, false, [](auto a, auto b) { return std::atan2(a, b); }),
    entry(OpKind::Hypot, "hypot", 2, false, [](auto a, auto b) { return std::hypot(a, b); }),
    entry(OpKind::Fmod, "fmod", 2, true, [](auto a, auto b) { return std::fmod(a, b); }),
    entry(OpKind::Fmin, "fmin", 2, true, [](auto a, auto b) { return std::fmin(a, b); }),
    entry(OpKind::Fmax, "fmax", 2, true, [](auto a, auto b) { return std::fmax(a, b); }),
    entry(OpKind::Fdim, "fdim", 2, true, [](auto a, auto b) { return std::fdim(a, b); }),
    entry(OpKind::Copysign, "copysign", 2, true,
          [](auto a, auto b) { return std::copysign(a, b); }),
};

}  // namespace

std::span<const MathFunction> math_functions() { return kFunctions; }

const MathFunction* math_function(OpKind kind) {
  if (kind < kFunctions.front().kind || kind > kFunctions.back().kind) return nullptr;
  return &kFunctions.at(static_cast<std::size_t>(kind) - static_cast<std::size_t>(OpKind::Floor));
}

bool is_inexact(OpKind kind) {
  const MathFunction* function = math_function(kind);
  return function != nullptr ? !function->is_exact : kind >= OpKind::Exp && kind <= OpKind::Tanh;
}

}  // namespace lw::ir
