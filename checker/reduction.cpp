#include "checker/reduction.h"

#include <algorithm>

#include "ir/traverse.h"

namespace lw::checker {
namespace {

using ir::Expr;
using ir::OpKind;

/// Looks through the integer conversions that keep all the bits of `type`.
Expr unconverted(Expr expr, ir::Type type) {
  const auto keeps_bits = [&](ir::Type other) {
    return ir::is_integer(other) && other != ir::Type::Index && ir::bytes(other) >= ir::bytes(type);
  };
  while (const ir::Op* conversion = ir::as_op(expr, OpKind::Cast)) {
    if (!keeps_bits(expr.type()) || !keeps_bits(conversion->operands[0].type())) break;
    expr = Expr(conversion->operands[0]);
  }
  return expr;
}

}  // namespace

std::optional<OpKind> reduction_operator(const Access& access) {
  const auto* assign = ir::as<ir::Assign>(access.stmt);
  if (assign == nullptr || assign->buffer != access.buffer ||
      !ir::same(assign->index, access.index))
    return std::nullopt;
  const ir::Type type = assign->buffer->type;
  const Expr target = ir::load(assign->buffer, assign->index);
  const Expr value = unconverted(assign->value, type);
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
  switch (update->kind) {
    case OpKind::Add:
    case OpKind::Mul:
    case OpKind::BitAnd:
    case OpKind::BitOr:
    case OpKind::BitXor: return update->kind;
    case OpKind::Sub: return *position == 0 ? std::optional(OpKind::Add) : std::nullopt;
    case OpKind::Fma: return *position == 2 ? std::optional(OpKind::Add) : std::nullopt;
    case OpKind::Min:
    case OpKind::Max:
      // These depend on sign and width, so no conversion may come between.
      if (ir::same(value, assign->value) && ir::same(update->operands[*position], target))
        return update->kind;
      return std::nullopt;
    default: return std::nullopt;
  }
}

Expr wrapping(const Expr& value) {
  const auto* operation = value.as<ir::Op>();
  if (operation == nullptr) return value;
  if (operation->kind == OpKind::Cast) return ir::map_children(value, wrapping);
  if (operation->kind > OpKind::Mul || !ir::is_signed(value.type())) return value;
  std::vector<Expr> operands = operation->operands;
  for (Expr& operand : operands) operand = ir::cast(ir::unsigned_twin(value.type()), operand);
  return ir::cast(value.type(), ir::op(operation->kind, std::move(operands)));
}

ir::Block with_wrapping(const ir::Block& block, const std::vector<ir::StmtId>& reductions) {
  if (reductions.empty()) return block;
  return ir::transform_stmts(block, [&](const ir::Stmt& stmt) {
    if (ir::as<ir::Assign>(stmt) == nullptr || std::ranges::count(reductions, stmt->id) == 0)
      return stmt;
    return ir::map_expressions(stmt, wrapping);
  });
}

}  // namespace lw::checker
