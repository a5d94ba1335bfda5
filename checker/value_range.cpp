#include "checker/value_range.h"

#include <algorithm>
#include <utility>

#include "checker/effects.h"
#include "ir/traverse.h"

namespace lw::checker {
namespace {

using ir::Expr;
using ir::Interval;
using ir::OpKind;
using ir::Wide;

Interval range_of(ir::Type type) { return {ir::lowest(type), ir::highest(type)}; }

Interval within(const Interval& a, const Interval& b) {
  return {std::max(a.low, b.low), std::min(a.high, b.high)};
}

/// What `ir::interval` gives for the operation on unbounded integers in these ranges.
Interval combined(OpKind kind, const std::vector<Interval>& ranges) {
  std::map<ir::Sym, Interval> known;
  std::vector<Expr> operands;
  for (const Interval& range : ranges)
    operands.push_back(ir::var(known.emplace(ir::make_counter("x"), range).first->first));
  return ir::interval(ir::op(kind, operands), [&](const ir::Sym& x) { return known.at(x); });
}

/// Everything that the block assigns to the buffer, its instructions included.
std::vector<Expr> values_stored(const ir::Block& block, const ir::Sym& buffer) {
  std::vector<Expr> values;
  ir::walk(block, [&](const ir::Stmt& stmt) {
    if (const auto* assign = ir::as<ir::Assign>(stmt)) {
      if (assign->buffer == buffer) values.push_back(assign->value);
    } else if (ir::blocks(stmt).empty()) {
      for (const Access& access : accesses_to({stmt}, buffer)) {
        if (access.is_write) values.push_back(ir::as<ir::Assign>(access.stmt)->value);
      }
    }
  });
  return values;
}

}  // namespace

Interval ValueRanges::of(const Expr& value) {
  const ir::Type type = value.type();
  if (type == ir::Type::Index) return of_index(value);
  if (const auto* element = value.as<ir::Load>()) return of_elements(element->buffer);
  if (value.as<ir::Var>() != nullptr && type != ir::Type::Bool)
    return within(range_of(type), of_index(ir::cast(ir::Type::Index, value)));
  const auto* operation = value.as<ir::Op>();
  if (operation == nullptr || type == ir::Type::Bool) return ir::interval(value);
  const Interval exact = unwrapped(value);
  const bool is_unbounded =
      ir::is_signed(type) && (operation->kind <= OpKind::Max || operation->kind == OpKind::Abs ||
                              operation->kind == OpKind::Select);
  return is_unbounded || exact.fits(type) ? exact : range_of(type);
}

Interval ValueRanges::unwrapped(const Expr& operation) {
  const auto& [kind, operands] = *operation.as<ir::Op>();
  if (ir::is_float(operands[0].type())) return {};
  std::vector<Interval> ranges;
  for (const Expr& operand : operands) ranges.push_back(of(operand));
  const Interval& a = ranges.front();
  const Interval& b = ranges.back();
  switch (kind) {
    case OpKind::Cast:
    case OpKind::Narrow: return a;
    case OpKind::Shl:
    case OpKind::Shr: {
      if (b.low < 0 || b.high > 63) return {};
      if (kind == OpKind::Shl)
        return combined(OpKind::Mul, {a, {Wide{1} << b.low, Wide{1} << b.high}});
      if (!a.fits(operation.type())) return {};
      return {std::min(a.low >> b.low, a.low >> b.high),
              std::max(a.high >> b.low, a.high >> b.high)};
    }
    case OpKind::BitAnd:
      if (a.low < 0 && b.low < 0) return {};
      return {0, std::min(a.low < 0 ? b.high : a.high, b.low < 0 ? a.high : b.high)};
    case OpKind::BitOr:
    case OpKind::BitXor:
      return a.low < 0 || b.low < 0 ? Interval{} : Interval{0, combined(OpKind::Add, ranges).high};
    default: return combined(kind, ranges);
  }
}

Interval ValueRanges::of_index(const Expr& index) const {
  Interval range = ir::interval(index);
  if (is_elsewhere_ || ir::reads_memory(index) || ir::constant(index)) return range;
  if (context_.surely(index >= 0)) range = within(range, {0, Interval::kUnbounded});
  // The limits of C's types are the ones that matter.
  for (const int bits : {7, 8, 15, 16, 31, 32}) {
    const std::int64_t limit = std::int64_t{1} << bits;
    if (context_.surely(ir::all_of({index >= -limit, index < limit})))
      return within(range, {-limit, limit - 1});
  }
  return range;
}

Interval ValueRanges::of_elements(const ir::Sym& buffer) {
  // A buffer whose values depend on themselves meets this entry.
  const auto [entry, is_new] = buffers_.try_emplace(buffer, range_of(buffer->type));
  if (!is_new) return entry->second;
  Interval range = entry->second;
  if (buffer->role == ir::Role::Local) {
    const bool was_elsewhere = std::exchange(is_elsewhere_, true);
    Interval stored{0, 0};
    for (const Expr& value : values_stored(context_.kernel().body, buffer)) {
      const Interval one = of(value);
      stored = {std::min(stored.low, one.low), std::max(stored.high, one.high)};
    }
    is_elsewhere_ = was_elsewhere;
    range = within(range, stored);
  } else if (buffer->read_only && !(for_garbage_ && buffer->rank() > 0 && buffer->shape[0])) {
    for (const ir::ValueRange& declared : context_.kernel().ranges) {
      if (declared.array == buffer)
        range = within(range, {ir::interval(declared.low).low, ir::interval(declared.high).high});
    }
  }
  return entry->second = range;
}

}  // namespace lw::checker
