#include "backends/address.h"

#include "ir/simplify.h"
#include "ir/target.h"

namespace lw::backends {
namespace {

using namespace ir;

Expr start_of_row(const Expr& row, const Expr& extent) {
  if (constant(row) == 0 || constant(extent) == 1) return row;
  if (constant(row) == 1) return extent;
  const Op* scaled = as_op(row, OpKind::Mul);
  const bool folds =
      constant(extent) && (constant(row) || (scaled && constant(scaled->operands[0]) &&
                                             scaled->operands[1].as<Var>() != nullptr));
  return folds ? simplify(row * extent) : row * extent;
}

/// `start + column`, without parentheses around the column if its partial sums are small enough to
/// be added to any real offset.
Expr plus(const Expr& start, const Expr& column, const Ranges& ranges) {
  if (constant(start) == 0) return column;
  if (constant(column) == 0) return start;
  if (constant(start))
    return is_within(ranges.of(column), 62) ? simplify(column + start) : start + column;
  const auto* sum = column.as<Op>();
  const bool is_sum = sum != nullptr && (sum->kind == OpKind::Add || sum->kind == OpKind::Sub);
  if (!is_sum || !is_within(ranges.of(sum->operands[0]), 62)) return start + column;
  return op(sum->kind, {plus(start, sum->operands[0], ranges), sum->operands[1]});
}

}  // namespace

Expr flat_offset(const Load& element, const Ranges& ranges) {
  if (element.index.empty()) return 0;
  Expr offset = element.index[0];
  for (std::size_t d = 1; d < element.index.size(); ++d)
    offset = plus(start_of_row(offset, element.buffer->shape[d]), element.index[d], ranges);
  return offset;
}

Expr untouched_offset(const Call& call, std::size_t argument) {
  const Sym& parameter = call.instruction->parameters[argument];
  const bool is_hint = call.instruction->body.empty() && !call.instruction->returns;
  if (!is_hint || parameter->rank() == 0 || parameter->memory) return {};
  return flat_offset(*call.arguments[argument].as<Load>(), {});
}

}  // namespace lw::backends
