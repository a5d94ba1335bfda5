#include "checker/update.h"

#include <limits>

#include "checker/modular.h"
#include "checker/openmp.h"
#include "checker/reduction.h"
#include "ir/simplify.h"

namespace lw::checker {
namespace {

using ir::Expr;
using ir::OpKind;

/// Looks through the integer conversions that keep all the bits of `type`.
Expr unconverted(Expr expr, ir::Type type) {
  const auto keeps_bits = [&](ir::Type other) {
    return is_c_integer(other) && ir::bytes(other) >= ir::bytes(type);
  };
  while (const ir::Op* conversion = ir::as_op(expr, OpKind::Cast)) {
    if (!keeps_bits(expr.type()) || !keeps_bits(conversion->operands[0].type())) break;
    expr = Expr(conversion->operands[0]);
  }
  return expr;
}

}  // namespace

OpKind Update::combiner() const {
  const OpKind kind = operation.kind;
  return kind == OpKind::Sub || kind == OpKind::Fma ? OpKind::Add : kind;
}

std::optional<Update> as_update(const ir::Assign& assign) {
  const ir::Type type = assign.buffer->type;
  const Expr target = ir::load(assign.buffer, assign.index);
  const Expr value = unconverted(assign.value, type);
  const auto* update = value.as<ir::Op>();
  if (update == nullptr || type == ir::Type::Bool) return std::nullopt;

  // The old value must be one operand, and no part of another.
  std::optional<std::size_t> position;
  for (std::size_t i = 0; i < update->operands.size(); ++i) {
    const Expr& operand = update->operands[i];
    if (!ir::contains(operand, [&](const Expr& part) { return ir::same(part, target); })) continue;
    if (position || !ir::same(unconverted(operand, type), target)) return std::nullopt;
    position = i;
  }
  if (!position) return std::nullopt;
  const auto provided = [&](bool holds) {
    return holds ? std::optional(Update{*update, *position}) : std::nullopt;
  };
  switch (update->kind) {
    case OpKind::Add:
    case OpKind::Mul:
    case OpKind::BitAnd:
    case OpKind::BitOr:
    case OpKind::BitXor:
    case OpKind::Fmin:
    case OpKind::Fmax: return provided(true);
    case OpKind::Sub: return provided(*position == 0);
    case OpKind::Fma: return provided(*position == 2);
    case OpKind::Min:
    case OpKind::Max:
      // These depend on sign and width, so no conversion may come between.
      return provided(ir::same(value, assign.value) &&
                      ir::same(update->operands[*position], target));
    default: return std::nullopt;
  }
}

Expr with_extreme(const Expr& value) {
  const ir::Op* choice = ir::as_op(value, OpKind::Select);
  const auto* test = choice != nullptr ? choice->operands[0].as<ir::Op>() : nullptr;
  if (test == nullptr || test->kind < OpKind::Lt || test->kind > OpKind::Ge) return value;
  // On floats, a tie or a NaN must give the second branch, as it does in std::min and std::max.
  const bool is_strict = test->kind == OpKind::Lt || test->kind == OpKind::Gt;
  if (!is_strict && ir::is_float(value.type())) return value;
  const Expr& then = choice->operands[1];
  const Expr& otherwise = choice->operands[2];
  for (const std::size_t side : {0U, 1U}) {
    if (!ir::same(unwidened(test->operands[side]), unwidened(then)) ||
        !ir::same(unwidened(test->operands[1 - side]), unwidened(otherwise)))
      continue;
    const bool then_is_less = (test->kind <= OpKind::Le) == (side == 0);
    return ir::op(then_is_less ? OpKind::Min : OpKind::Max, {otherwise, then});
  }
  return value;
}

std::optional<ir::Assign> as_extreme_update(const ir::Stmt& branch) {
  const auto* test = ir::as<ir::If>(branch);
  if (test == nullptr || test->then.size() != 1 || !test->otherwise.empty()) return std::nullopt;
  const auto* assign = ir::as<ir::Assign>(test->then[0]);
  if (assign == nullptr) return std::nullopt;
  const Expr value = with_extreme(
      ir::select(test->condition, assign->value, ir::load(assign->buffer, assign->index)));
  if (ir::is_lazy(value)) return std::nullopt;
  return ir::Assign{assign->buffer, assign->index, value};
}

Expr identity(OpKind combiner, ir::Type type) {
  if (ir::is_float(type)) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    if (combiner == OpKind::Add) return ir::real(type, -0.0);
    if (combiner == OpKind::Mul) return ir::real(type, 1);
    if (combiner == OpKind::Fmin || combiner == OpKind::Fmax)
      return ir::real(type, std::numeric_limits<double>::quiet_NaN());
    return ir::real(type, combiner == OpKind::Min ? kInfinity : -kInfinity);
  }
  const auto number = [&](ir::Wide value) {
    return ir::integer(type, static_cast<std::int64_t>(value));
  };
  switch (combiner) {
    case OpKind::Mul: return number(1);
    case OpKind::Min: return number(ir::highest(type));
    case OpKind::Max: return number(ir::lowest(type));
    case OpKind::BitAnd: return number(ir::is_signed(type) ? -1 : ir::highest(type));
    default: return number(0);
  }
}

Verdict may_regroup(const ir::Kernel& kernel, const ir::Sym& buffer, const ir::Block& updates,
                    const SourceRange& where) {
  if (!ir::is_float(buffer->type) || kernel.allows(ir::OptIn::Reassociate) ||
      (!updates.empty() && clause_permits_regrouping(kernel, buffer, updates))) {
    return {};
  }
  return refuted({"rounding", "a floating-point reduction would be regrouped", where},
                 "k:allow(\"reassociate\") permits this, and may change the result");
}

Verdict may_be_atomic(const ir::Kernel& kernel, const ir::Assign& assign,
                      const SourceRange& where) {
  const std::optional<Update> update = as_update(assign);
  if (update && update->operation.kind != OpKind::Fma && was_atomic(kernel, assign, where))
    return {};
  if (!update || update->operation.kind == OpKind::Fma ||
      !ir::same(ir::simplify(wrapping(assign.value)), ir::simplify(assign.value)))
    return refuted({"race", "this is not an update that can be atomic", where});
  const ir::Type type = assign.buffer->type;
  if (ir::is_float(type) && !kernel.allows(ir::OptIn::Nondeterministic)) {
    return refuted({"rounding", "the result would depend on the order of the threads", where},
                   "k:allow(\"reassociate\", \"nondeterministic\") permits this");
  }
  return may_regroup(kernel, assign.buffer, {}, where);
}

bool may_interleave(const ir::Kernel& kernel, const Access& a, const Access& b) {
  const auto is_atomic = [&](const Access& access) {
    const auto* assign = ir::as<ir::Assign>(access.stmt);
    return assign != nullptr && assign->is_atomic && reduction_operator(access) &&
           may_be_atomic(kernel, *assign, access.stmt->origin.where);
  };
  return is_atomic(a) && is_atomic(b) && reduction_operator(a) == reduction_operator(b);
}

}  // namespace lw::checker
