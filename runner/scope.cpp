#include "runner/scope.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace lw::runner {

using ir::OpKind;
using ir::Type;

bool accepts(Type type, double argument) {
  if (ir::is_float(type)) return true;
  if (argument != std::trunc(argument) || std::abs(argument) > 0x1p53) return false;
  const auto whole = static_cast<ir::Wide>(argument);
  return type == Type::Index || (whole >= ir::lowest(type) && whole <= ir::highest(type));
}

Scalar as_scalar(double argument, Type type) {
  if (!ir::is_float(type)) return {.integer = static_cast<std::int64_t>(argument)};
  return {.real = ir::rounded(argument, type)};
}

std::string describe(const ir::Kernel& kernel, const Arguments& arguments) {
  std::string text;
  for (std::size_t p = 0; p < arguments.size(); ++p) {
    const ir::Symbol& parameter = *kernel.parameters[p];
    if (parameter.role != ir::Role::Parameter) continue;
    text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", parameter.name,
                        to_string(as_scalar(arguments[p], parameter.type), parameter.type));
  }
  return text;
}

Scope::Scope(const ir::Kernel& kernel, const Arguments& arguments) {
  for (std::size_t p = 0; p < arguments.size(); ++p) {
    const ir::Sym& parameter = kernel.parameters[p];
    if (parameter->role != ir::Role::Parameter) continue;
    values_.emplace_back(parameter.get(), as_scalar(arguments[p], parameter->type));
  }
}

void Scope::set(const ir::Sym& symbol, std::optional<Scalar> value) {
  for (auto& [known, held] : values_) {
    if (known != symbol.get()) continue;
    held = value;
    return;
  }
  values_.emplace_back(symbol.get(), value);
}

std::optional<Scalar> Scope::lookup(const ir::Sym& symbol) const {
  for (const auto& [known, held] : values_) {
    if (known == symbol.get()) return held;
  }
  return std::nullopt;
}

std::optional<Scalar> Scope::value(const ir::Expr& expr) const {
  if (const auto* var = expr.as<ir::Var>()) return lookup(var->symbol);
  if (const auto* op = expr.as<ir::Op>()) return operation(*op, expr.type());
  if (const auto* load = expr.as<ir::Load>()) return lookup(load->buffer);
  if (expr.as<ir::Unspecified>() != nullptr) return std::nullopt;
  return literal(expr);
}

std::optional<Scalar> Scope::operation(const ir::Op& op, Type type) const {
  const std::optional<Scalar> first = value(op.operands[0]);
  if (!first) return std::nullopt;
  const bool truth = first->integer != 0;
  const Type from = op.operands[0].type();
  switch (op.kind) {
    case OpKind::And: return truth ? value(op.operands[1]) : first;
    case OpKind::Or: return truth ? first : value(op.operands[1]);
    case OpKind::Select: return value(op.operands[truth ? 1 : 2]);
    case OpKind::Cast:
    case OpKind::Narrow: return convert(*first, from, type);
    case OpKind::Bitcast: return ir::from_bits(to_bits(*first, from), type);
    default: break;
  }
  std::array<Scalar, 3> x = {*first};
  for (std::size_t k = 1; k < op.operands.size(); ++k) {
    const std::optional<Scalar> operand = value(op.operands[k]);
    if (!operand) return std::nullopt;
    x.at(k) = *operand;
  }
  if (ir::is_comparison(op.kind)) {
    return Scalar{ir::is_float(from) ? compare(op.kind, x[0].real, x[1].real)
                                     : compare(op.kind, x[0].integer, x[1].integer)};
  }
  if (ir::is_float(type)) {
    return Scalar{.real = real_operation(op.kind, type, x[0].real, x[1].real, x[2].real)};
  }
  const auto result = integer_operation(op.kind, type, x[0].integer, x[1].integer);
  return result ? std::optional(Scalar{*result}) : std::nullopt;
}

std::optional<ir::Wide> Scope::integer(const ir::Expr& expr) const {
  const std::optional<Scalar> result = value(expr);
  return result ? std::optional(result->integer) : std::nullopt;
}

bool Scope::holds(const ir::Expr& condition) const { return integer(condition).value_or(0) != 0; }

}  // namespace lw::runner
