#include <algorithm>

#include "checker/equiv/machine.h"

namespace lw::checker::equiv {

Entry::Entry(Terms& all_terms, const Pair& kernels, Placement where, std::vector<Term> given)
    : terms(all_terms),
      pair(kernels),
      placement(std::move(where)),
      arguments(std::move(given)),
      bounds(pair.size()),
      ranges(pair.ranges) {
  arguments.resize(pair.size());
  for (std::size_t p = 0; p < pair.size(); ++p) {
    if (pair.uses[p] == Use::Array) continue;
    if (placement[p] != p) arguments[p] = arguments[placement[p]];
    if (arguments[p] == nullptr) arguments[p] = terms.unknown(pair.parameter(p).type, ranges[p]);
    if (pair.uses[p] == Use::Stride && !arguments[p]->is_constant())
      terms.mark_stride(arguments[p]);
  }
  Machine machine(*this, pair.first, 0);
  for (const ir::Fact& fact : pair.first.declared) {
    for (const ir::Expr& part : ir::conjuncts(fact.condition)) {
      const Term holds = machine.value(part);
      if (!holds->is(1)) assumptions.push_back(holds);
    }
  }
  for (const ir::ValueRange& range : pair.first.ranges) {
    const std::size_t array = placement[position_of(pair.first, range.array)];
    const Term low = machine.value(range.low);
    const Term high = machine.value(range.high);
    const ir::Interval both{std::max(ranges[array].low, low->value),
                            std::min(ranges[array].high, high->value)};
    if (!low->is_float() && low->is_constant() && high->is_constant() && both.low <= both.high) {
      ranges[array] = both;
    } else {
      bounds[array].emplace_back(low, high);
    }
  }
}

bool Entry::is_impossible() const {
  return std::ranges::any_of(assumptions, [](Term holds) { return holds->is(0); });
}

Term Entry::element(std::size_t array, std::size_t epoch, Term address) {
  const Type type = pair.parameter(array).type;
  if (epoch != 0)
    return terms.element(epoch * pair.size() + array, address, type, pair.ranges[array], true);
  const Term value = contents ? terms.constant(type, contents(array, address->value))
                              : terms.element(array, address, type, ranges[array]);
  if (bounds[array].empty() || !bounded.insert(value).second) return value;
  for (const auto& [low, high] : bounds[array]) {
    const Term is_above = terms.compare(OpKind::Le, low, value);
    const Term is_inside = terms.both(is_above, terms.compare(OpKind::Le, value, high));
    // An empty range must not excuse the access itself.
    const Term holds = terms.implies(terms.compare(OpKind::Le, low, high), is_inside);
    if (!holds->is(1)) assumptions.push_back(holds);
  }
  return value;
}

}  // namespace lw::checker::equiv
