#include "backends/address.h"

#include <algorithm>

#include "checker/effects.h"
#include "ir/access.h"
#include "ir/simplify.h"
#include "ir/target.h"
#include "ir/traverse.h"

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

/// Whether a mask decides if the access happens, or an index register where.
bool depends_on_data(const checker::Access& access) {
  const auto is_masked = [](const Enclosure& enclosure) {
    return std::ranges::any_of(expressions(enclosure.owner), reads_memory);
  };
  return std::ranges::any_of(access.path, is_masked) ||
         std::ranges::any_of(access.conditions, reads_memory) ||
         std::ranges::any_of(access.index, reads_memory);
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
  if (parameter->rank() == 0 || parameter->memory) return {};
  const std::vector<checker::Access> uses = checker::accesses_to(call.instruction->body, parameter);
  const bool is_hint = call.instruction->body.empty() && !call.instruction->returns;
  if (!is_hint && (uses.empty() || !std::ranges::all_of(uses, depends_on_data))) return {};
  const Load& first = *call.arguments[argument].as<Load>();
  if (has_parts(*first.buffer)) return first.index.back();
  const Expr offset = flat_offset(first, {});
  return !is_hint && constant(offset) == 0 && first.index.size() == 1 ? Expr() : offset;
}

}  // namespace lw::backends
