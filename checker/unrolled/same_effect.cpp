#include "checker/unrolled/same_effect.h"

#include <algorithm>

#include "checker/unrolled/forms.h"
#include "checker/unrolled/rules.h"
#include "ir/traverse.h"

namespace lw::checker::unrolled {
namespace {

using ir::Expr;
using ir::OpKind;
using ir::Type;
using ir::Wide;
using Times = std::vector<std::vector<Term>>;

/// Whether the conditions of one of `times` are all among `conditions`.
bool covers(Forms& forms, const Times& times, const std::vector<Term>& conditions) {
  return std::ranges::any_of(times, [&](const std::vector<Term>& needed) {
    return std::ranges::all_of(needed, [&](Term one) {
      return std::ranges::any_of(conditions, [&](Term other) { return forms.equal(one, other); });
    });
  });
}

bool adds_no_trap(Forms& forms, const Evaluation& old, const Evaluation& next) {
  std::map<Forms::Form, Times> by_form;
  for (const auto& [node, times] : next.traps()) {
    const auto same = old.traps().find(node);
    for (const std::vector<Term>& conditions : times) {
      if (same != old.traps().end() && covers(forms, same->second, conditions)) continue;
      if (by_form.empty()) {
        for (const auto& [other, its_times] : old.traps()) {
          Times& all = by_form[forms.of_trap(other)];
          all.insert(all.end(), its_times.begin(), its_times.end());
        }
      }
      if (!covers(forms, by_form[forms.of_trap(node)], conditions)) return false;
    }
  }
  return true;
}

/// One question of `absorbs`, for some values of the index.
class Absorption {
 public:
  Absorption(const Context& context, const Known& known, const ir::Stmt& loop, const Expr& upper,
             const ir::Block& rest, const Live& live, const Cases& cases, const ir::Block& kept)
      : context_(context), known_(known), rest_(rest), live_(live), cases_(cases) {
    ir::For added = *ir::as<ir::For>(loop);
    old_end_ = ir::max(added.upper, added.lower);
    new_end_ = ir::max(upper, added.lower);
    added.lower = old_end_;
    added.upper = new_end_;
    added_ = ir::concat({ir::with_node(loop, std::move(added))}, kept);
  }

  /// For `first`, `first + step` and so on. The first few may be taken singly.
  bool holds_from(std::int64_t first, std::int64_t step, int singles) const {
    const Expr distance = step > 0 ? cases_.index - first : first - cases_.index;
    if (context_.surely(ir::any_of({distance < 0, ir::ne(distance % std::abs(step), 0)})) ||
        holds(first, step))
      return true;
    return singles > 0 && (context_.surely(ir::ne(cases_.index, first)) || holds(first, 0)) &&
           holds_from(first + step, step, singles - 1);
  }

 private:
  bool holds(std::int64_t first, std::int64_t step) const {
    try {
      Terms terms(context_);
      const ir::Interval range = Evaluation(terms, known_).value(cases_.index)->range;
      const Wide room = step > 0 ? range.high - first : first - range.low;
      const Wide most = room >= ir::Interval::kUnbounded / 2
                            ? ir::Interval::kUnbounded
                            : std::max<Wide>(room, 0) / std::max<std::int64_t>(std::abs(step), 1);
      const Term steps = terms.variable(ir::make_counter("q"), {0, most});
      cases_.fix(terms, terms.plus(terms.times(steps, terms.index(step)), terms.index(first)));
      Evaluation old(terms, known_);
      Evaluation next(terms, known_);
      const Term end = old.value(old_end_);
      if (terms.minus(next.value(new_end_), end)->range.low < 0) return false;
      old.run(rest_);
      next.run(added_);
      return has_same_effect(old, next, live_);
    } catch (const Stuck&) {
      return false;
    }
  }

  const Context& context_;
  const Known& known_;
  const ir::Block& rest_;
  const Live& live_;
  const Cases& cases_;
  Expr old_end_;
  Expr new_end_;
  ir::Block added_;
};

}  // namespace

bool has_same_effect(Evaluation& old, Evaluation& next, const Live& live) {
  Forms forms(old.terms());
  if ((old.result() == nullptr) != (next.result() == nullptr)) return false;
  std::vector<Term> old_values;
  std::vector<Term> new_values;
  const auto agree = [&](Term a, Term b) {
    if (a == b) return true;
    old_values.push_back(a);
    new_values.push_back(b);
    return a->type == b->type && forms.equal(a, b);
  };
  if (!agree(old.result(), next.result())) return false;
  for (const Evaluation* either : {&old, &next}) {
    for (const Cell* cell : either->cells()) {
      if (!live.has(cell->buffer, cell->index)) continue;
      const Cell a = old.peek(cell->buffer, cell->index);
      const Cell b = next.peek(cell->buffer, cell->index);
      const bool may_write = cell->buffer->role == ir::Role::Local || b.is_written->equals(0) ||
                             a.is_written->equals(1) || forms.equal(a.is_written, b.is_written);
      if (!may_write || !agree(a.value, b.value)) return false;
    }
  }
  // `contract` permits fusing, but not the reverse.
  return std::ranges::includes(forms.fused_products(new_values),
                               forms.fused_products(old_values)) &&
         adds_no_trap(forms, old, next);
}

bool has_same_effect(Evaluation& old, Evaluation& next, const ir::Block& block, const Live& live) {
  try {
    next.run(block);
    return has_same_effect(old, next, live);
  } catch (const Stuck&) {
    return false;
  }
}

void Cases::fix(Terms& terms, Term value) const {
  const Known nothing;
  const Term whole = Evaluation(terms, nothing).value(index);
  if (whole->is_constant()) return;
  if (whole->kind != TermNode::Kind::Sum) return terms.bind(whole, value);
  for (std::size_t i = 0; i < whole->operands.size(); ++i) {
    const Wide sign = whole->coefficients[i];
    if (sign != 1 && sign != -1) continue;
    const Term part = whole->operands[i];
    const Term change = terms.times(terms.minus(value, whole), terms.index(sign));
    return terms.bind(part, terms.plus(part, change));
  }
}

bool absorbs(const Context& context, const Known& known, const ir::Stmt& loop, const Expr& upper,
             const ir::Block& rest, const Live& live, const Cases& cases, const ir::Block& kept) {
  constexpr int kSinglesAbove = 3;
  constexpr int kSinglesBelow = 80;
  const Absorption absorption(context, known, loop, upper, rest, live, cases, kept);
  for (std::int64_t remainder = cases.modulus; remainder-- > 0;) {
    if (!absorption.holds_from(remainder, cases.modulus, kSinglesAbove)) return false;
  }
  return absorption.holds_from(-1, -1, kSinglesBelow);
}

Term combination(Terms& terms, OpKind op, Term a, Term b) {
  const Type type = a->type;
  if (!is_c_integer(type) || op > OpKind::Mul)
    return terms.apply(op, type, {a, terms.cast(type, b)});
  const Type wrapping = unsigned_type(std::max(width(type), 32));
  return terms.cast(type,
                    terms.apply(op, wrapping, {terms.cast(wrapping, a), terms.cast(wrapping, b)}));
}

}  // namespace lw::checker::unrolled
