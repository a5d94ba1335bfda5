#include "checker/reduction.h"

#include <algorithm>

#include "checker/update.h"
#include "ir/traverse.h"

namespace lw::checker {

using ir::Expr;
using ir::OpKind;

std::optional<OpKind> reduction_operator(const Access& access) {
  const auto* assign = ir::as<ir::Assign>(access.stmt);
  if (assign == nullptr || assign->buffer != access.buffer ||
      !ir::same(assign->index, access.index))
    return std::nullopt;
  const std::optional<Update> update = as_update(*assign);
  return update ? std::optional(update->combiner()) : std::nullopt;
}

Expr wrapping(const Expr& value) {
  const auto* operation = value.as<ir::Op>();
  if (operation == nullptr) return value;
  if (operation->kind == OpKind::Cast) return ir::map_children(value, wrapping);
  std::vector<Expr> operands = operation->operands;
  if (operation->kind == OpKind::Narrow) return ir::cast(value.type(), operands[0]);
  if (!ir::is_signed(value.type())) return value;
  if (operation->kind == OpKind::Abs)
    return ir::max(operands[0], wrapping(ir::op(OpKind::Neg, operands)));
  const bool is_shift = operation->kind == OpKind::Shl;
  if (operation->kind > OpKind::Mul && !is_shift) return value;
  for (std::size_t i = 0; i < (is_shift ? 1 : operands.size()); ++i)
    operands[i] = ir::cast(ir::unsigned_twin(value.type()), operands[i]);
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
