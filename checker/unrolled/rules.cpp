#include "checker/unrolled/rules.h"

#include <algorithm>
#include <cmath>

#include "checker/unrolled/bits.h"
#include "checker/unrolled/finite_extremes.h"
#include "ir/scalar.h"

namespace lw::checker::unrolled {
namespace {

using ir::OpKind;
using ir::Type;

ir::Scalar scalar(Term constant) {
  return ir::is_float(constant->type) ? ir::Scalar{.real = constant->real()}
                                      : ir::Scalar{constant->value};
}

bool is_nan(Term term) { return ir::is_float(term->type) && std::isnan(term->real()); }

/// Null unless the operands are constants and C fixes the result.
Term folded(Terms& terms, Term term) {
  if (!std::ranges::all_of(term->operands, &TermNode::is_constant)) return nullptr;
  const OpKind op = term->op;
  const Type from = term->operands[0]->type;
  const ir::Scalar a = scalar(term->operands.front());
  const ir::Scalar b = scalar(term->operands.back());
  const auto constant = [&](const ir::Scalar& value) {
    return ir::is_float(term->type) ? terms.real(term->type, value.real)
                                    : terms.integer(term->type, value.integer);
  };
  if (op == OpKind::Bitcast) return constant(ir::from_bits(ir::to_bits(a, from), term->type));
  if (std::ranges::any_of(term->operands, is_nan)) return nullptr;
  if (op == OpKind::Cast) {
    const auto value = ir::convert(a, from, term->type);
    return value ? constant(*value) : nullptr;
  }
  if (ir::is_comparison(op)) {
    return terms.boolean(ir::is_float(from) ? ir::compare(op, a.real, b.real)
                                            : ir::compare(op, a.integer, b.integer));
  }
  if (ir::is_float(from)) {
    if (op > OpKind::Mul) return nullptr;
    const double value = ir::real_operation(op, from, a.real, b.real, 0);
    return std::isnan(value) ? nullptr : terms.real(from, value);
  }
  if (op > OpKind::Abs && op != OpKind::Not) return nullptr;
  const auto value = ir::integer_operation(op, term->type, a.integer, b.integer);
  return value ? constant({*value}) : nullptr;
}

/// A selection among constants, such as the result of comparing lanes.
bool is_mask(Term term, int depth = 6) {
  const auto is_arm = [&](Term arm) { return arm->is_constant() || is_mask(arm, depth - 1); };
  return depth > 0 && term->is(OpKind::Select) && is_arm(term->operands[1]) &&
         is_arm(term->operands[2]);
}

/// What `term` is if `condition` is `truth`.
Term given(Term term, Term condition, bool truth) {
  if (!term->is(OpKind::Select) || term->operands[0] != condition) return term;
  return term->operands[truth ? 1 : 2];
}

/// The same, also in the operands of a small term.
Term deeply_given(Terms& terms, Term term, Term condition, bool truth) {
  constexpr std::size_t kLargest = 200;
  if (term == condition) return terms.boolean(truth);
  // A term is made after its parts.
  if (term->kind != TermNode::Kind::Operation || term->id < condition->id || term->size > kLargest)
    return given(term, condition, truth);
  std::vector<Term> operands = term->operands;
  for (Term& operand : operands) operand = deeply_given(terms, operand, condition, truth);
  return operands == term->operands ? term : terms.apply(term->op, term->type, std::move(operands));
}

/// Moves an operation on bits into the arms of a selection, which turns masking into choosing.
Term inside_selection(Terms& terms, Term term) {
  const OpKind op = term->op;
  const Term a = term->operands.front();
  const Term b = term->operands.back();
  const bool is_conversion =
      op == OpKind::Bitcast ||
      (op == OpKind::Cast && is_c_integer(a->type) && is_c_integer(term->type));
  const bool is_bitwise = op >= OpKind::BitNot && op <= OpKind::Shr;
  const bool is_test = ir::is_comparison(op);
  if (!is_conversion && !is_bitwise && !is_test) return nullptr;
  for (const auto& [choice, other] : {std::pair(a, b), std::pair(b, a)}) {
    if (!choice->is(OpKind::Select)) continue;
    const Term condition = choice->operands[0];
    const bool is_plain = other->is_constant() || given(other, condition, true) != other;
    if (is_test ? !(is_mask(choice) && is_plain) : !(is_mask(choice) || is_plain)) continue;
    const auto arm = [&](bool truth) {
      std::vector<Term> operands = term->operands;
      for (Term& operand : operands) operand = given(operand, condition, truth);
      return terms.apply(op, term->type, std::move(operands));
    };
    const Term then = arm(true);
    return terms.select(condition, then, arm(false));
  }
  return nullptr;
}

/// With one bit each for less, equal, greater and unordered.
constexpr std::array<std::pair<OpKind, int>, 6> kOutcomes = {{{OpKind::Lt, 1},
                                                              {OpKind::Le, 3},
                                                              {OpKind::Gt, 4},
                                                              {OpKind::Ge, 6},
                                                              {OpKind::Eq, 2},
                                                              {OpKind::Ne, 13}}};
constexpr int kAllOutcomes = 15;

/// The outcomes of comparing `compared` in which `test` holds; -1 if it depends on more.
int outcomes(Term test, const std::vector<Term>& compared) {
  if (test->is_constant()) return test->equals(0) ? 0 : kAllOutcomes;
  if (test->is(OpKind::Not)) {
    const int opposite = outcomes(test->operands[0], compared);
    return opposite < 0 ? -1 : kAllOutcomes - opposite;
  }
  for (const auto& [op, set] : kOutcomes) {
    if (test->is(op) && test->operands == compared) return set;
  }
  return -1;
}

/// A selection among comparisons of the same two values, as one; or null.
Term as_comparison(Terms& terms, Term condition, Term then, Term otherwise) {
  const std::vector<Term>& compared = condition->operands;
  const int c = outcomes(condition, compared);
  const int t = outcomes(then, compared);
  const int e = outcomes(otherwise, compared);
  if (c < 0 || t < 0 || e < 0) return nullptr;
  const int wanted = (c & t) | (~c & e);
  if (wanted == 0 || wanted == kAllOutcomes) return terms.boolean(wanted != 0);
  for (const auto& [op, set] : kOutcomes) {
    if (set == wanted) return terms.apply(op, Type::Bool, compared);
  }
  for (const auto& [op, set] : kOutcomes) {
    if (set == kAllOutcomes - wanted) return terms.negation(terms.apply(op, Type::Bool, compared));
  }
  return nullptr;
}

bool same_number(Term a, Term b) {
  if (a->is_constant() && b->is_constant() && is_c_integer(a->type) && is_c_integer(b->type))
    return a->value == b->value;
  return number(a) == number(b);
}

/// A selection that gives exactly a minimum, a maximum or a clamp; or null.
Term as_extreme(Terms& terms, Term test, Term then, Term otherwise) {
  if (test->kind != TermNode::Kind::Operation || test->op < OpKind::Lt || test->op > OpKind::Ge)
    return nullptr;
  // On floats, a tie or a NaN must give the second arm, as it does in std::min and std::max.
  const bool is_strict = test->op == OpKind::Lt || test->op == OpKind::Gt;
  if ((!is_strict && ir::is_float(then->type)) || then->type == Type::Bool) return nullptr;
  for (const std::size_t side : {0U, 1U}) {
    if (!same_number(test->operands[side], then)) continue;
    const Term other = test->operands[1 - side];
    const bool then_is_less = (test->op <= OpKind::Le) == (side == 0);
    const Term inner = number(otherwise);
    const bool is_clamp = is_c_integer(inner->type) &&
                          inner->is(then_is_less ? OpKind::Max : OpKind::Min) &&
                          then->is_constant() && same_number(inner->operands[0], other) &&
                          inner->operands[1]->is_constant() &&
                          (inner->operands[1]->value <= then->value) == then_is_less;
    if (is_clamp || same_number(other, otherwise))
      return terms.apply(then_is_less ? OpKind::Min : OpKind::Max, then->type, {otherwise, then});
  }
  return nullptr;
}

/// A selection by `(x & ~255) == 0`, or by another such test of a range, as a clamp; or null.
Term as_clamp(Terms& terms, Term test, Term then, Term otherwise) {
  if (!(test->is(OpKind::Eq) || test->is(OpKind::Ne)) || !test->operands[1]->equals(0) ||
      !test->operands[0]->is(OpKind::BitAnd) || !ir::is_signed(test->operands[0]->type))
    return nullptr;
  const Term x = test->operands[0]->operands[0];
  const Term mask = test->operands[0]->operands[1];
  if (!mask->is_constant() || mask->value >= 0 || (~mask->value & -mask->value) != 0)
    return nullptr;
  if (test->is(OpKind::Ne)) std::swap(then, otherwise);
  const Term is_low = terms.apply(OpKind::Lt, Type::Bool, {x, terms.integer(x->type, 0)});
  const Term is_high =
      terms.apply(OpKind::Gt, Type::Bool, {x, terms.integer(x->type, ~mask->value)});
  const Term upper = terms.select(is_high, deeply_given(terms, otherwise, is_low, false), then);
  const Term clamp = terms.select(is_low, otherwise, upper);
  return clamp->is(OpKind::Select) ? nullptr : clamp;
}

Term by_selection_rules(Terms& terms, Term term) {
  const Term condition = term->operands[0];
  if (condition->is_constant()) return term->operands[condition->equals(0) ? 2 : 1];
  if (condition->is(OpKind::Not))
    return terms.select(condition->operands[0], term->operands[2], term->operands[1]);
  const Term then = deeply_given(terms, term->operands[1], condition, true);
  const Term otherwise = deeply_given(terms, term->operands[2], condition, false);
  if (then == otherwise) return then;
  if (term->type == Type::Bool) {
    if (then->is_constant() && otherwise->is_constant())
      return then->equals(1) ? condition : terms.negation(condition);
    if (const Term test = as_comparison(terms, condition, then, otherwise)) return test;
  }
  if (const Term extreme = as_extreme(terms, condition, then, otherwise)) return extreme;
  if (const Term clamp = as_clamp(terms, condition, then, otherwise)) return clamp;
  if (terms.context().kernel().allows(ir::OptIn::Finite)) {
    if (const Term extreme = as_finite_extreme(terms, condition, then, otherwise)) return extreme;
  }
  return terms.node(OpKind::Select, term->type, {condition, then, otherwise});
}

Term by_float_rules(Terms& terms, Term term) {
  const Term a = term->operands.front();
  const Term b = term->operands.back();
  const auto is = [&](Term operand, double value) {
    return operand->is_constant() && operand == terms.real(term->type, value);
  };
  switch (term->op) {
    case OpKind::Neg: return a->is(OpKind::Neg) ? a->operands[0] : term;
    case OpKind::Add: return is(a, -0.0) ? b : is(b, -0.0) ? a : term;
    case OpKind::Sub: return is(b, 0.0) ? a : term;
    case OpKind::Mul: return is(a, 1) ? b : is(b, 1) ? a : term;
    case OpKind::Min:
    case OpKind::Max: return a == b ? a : term;
    case OpKind::Fma: {
      const Term factor = term->operands[1];
      const bool is_zero = is(a, 0) || is(a, -0.0) || is(factor, 0) || is(factor, -0.0);
      return is_zero ? terms.plus(b, terms.times(a, factor)) : term;
    }
    case OpKind::Cast: {
      const bool goes_back =
          a->type == Type::F64 && a->is(OpKind::Cast) && a->operands[0]->type == term->type;
      return goes_back ? a->operands[0] : term;
    }
    case OpKind::Bitcast: return float_of_bits(terms, term);
    default: return term;
  }
}

}  // namespace

Term by_rules(Terms& terms, Term operation) {
  if (operation->op == OpKind::Select) return by_selection_rules(terms, operation);
  if (const Term constant = folded(terms, operation)) return constant;
  if (const Term choice = inside_selection(terms, operation)) return choice;
  const Term first = operation->operands[0];
  if (operation->op == OpKind::Not) return first->is(OpKind::Not) ? first->operands[0] : operation;
  if (ir::is_comparison(operation->op) && ir::is_integer(first->type))
    return by_comparison_rules(terms, operation);
  if (operation->type == Type::Bool) {
    const bool is_test = operation->op == OpKind::Cast && is_c_integer(first->type);
    return is_test ? terms.apply(OpKind::Ne, Type::Bool, {first, terms.integer(first->type, 0)})
                   : operation;
  }
  if (operation->type == Type::Index) return by_index_rules(terms, operation);
  return ir::is_float(operation->type) ? by_float_rules(terms, operation)
                                       : by_integer_rules(terms, operation);
}

}  // namespace lw::checker::unrolled
