#include "checker/unrolled/finite_extremes.h"

#include <algorithm>
#include <optional>

#include "ir/scalar.h"

namespace lw::checker::unrolled {
namespace {

using ir::OpKind;

bool is_zero(Term term) {
  return term->is_constant() && ir::is_float(term->type) && term->real() == 0;
}

/// One way for `a < b` to be false.
struct Case {
  Term a;
  Term b;
  enum : std::uint8_t { Greater, EqualNotZero, BothZero } kind;

  /// A number that compares with those of other terms as the term does.
  std::optional<double> sample(Term term) const {
    if (term == a || term == b) return kind == BothZero ? 0 : kind == Greater && term == a ? 2 : 1;
    return kind != Greater && is_zero(term) ? std::optional(0.0) : std::nullopt;
  }

  std::optional<bool> truth(Term test) const {
    if (test->is_constant()) return !test->equals(0);
    const auto first =
        test->is(OpKind::Not) || test->is(OpKind::Select) ? truth(test->operands[0]) : std::nullopt;
    if (first) return test->is(OpKind::Not) ? !*first : truth(test->operands[*first ? 1 : 2]);
    if (test->kind != TermNode::Kind::Operation || !ir::is_comparison(test->op)) return {};
    const auto left = sample(test->operands[0]);
    const auto right = sample(test->operands[1]);
    // The samples do not tell on which side of zero the two lie.
    const bool is_order = test->op != OpKind::Eq && test->op != OpKind::Ne;
    if (!left || !right || (is_order && kind == EqualNotZero && *left != *right)) return {};
    return ir::compare(test->op, *left, *right);
  }

  bool gives(Term term, Term wanted) const {
    if (term == wanted || (kind != Greater && (term == a || term == b))) return true;
    if (term->is(OpKind::Select)) {
      const auto taken = truth(term->operands[0]);
      return taken && gives(term->operands[*taken ? 1 : 2], wanted);
    }
    const bool keeps_zero = term->is(OpKind::Neg) || term->is(OpKind::Add) || term->is(OpKind::Sub);
    return kind == BothZero && (is_zero(term) || keeps_zero) &&
           std::ranges::all_of(term->operands, [&](Term part) { return gives(part, wanted); });
  }
};

}  // namespace

Term as_finite_extreme(Terms& terms, Term test, Term then, Term otherwise) {
  if (!ir::is_float(then->type) || !test->is(OpKind::Lt)) return nullptr;
  const Term a = test->operands[0];
  const Term b = test->operands[1];
  if (a == b || (then != a && then != b)) return nullptr;
  const Term other = then == a ? b : a;
  const bool must_be_zero = is_zero(a) || is_zero(b);
  const bool may_be_zero = must_be_zero || !(a->is_constant() || b->is_constant());
  if (!Case{a, b, Case::Greater}.gives(otherwise, other) ||
      (!must_be_zero && !Case{a, b, Case::EqualNotZero}.gives(otherwise, other)) ||
      (may_be_zero && !Case{a, b, Case::BothZero}.gives(otherwise, other)))
    return nullptr;
  return terms.apply(then == a ? OpKind::Min : OpKind::Max, then->type, {then, other});
}

}  // namespace lw::checker::unrolled
