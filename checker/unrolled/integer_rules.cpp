#include <algorithm>

#include "checker/unrolled/bits.h"
#include "checker/unrolled/rules.h"
#include "ir/scalar.h"

namespace lw::checker::unrolled {
namespace {

using ir::OpKind;
using ir::Type;
using ir::Wide;

bool is_conversion(Term term) {
  return term->is(OpKind::Cast) && is_c_integer(term->type) &&
         is_c_integer(term->operands[0]->type);
}

bool is_ring_operation(Term term) {
  return term->kind == TermNode::Kind::Operation && term->op <= OpKind::Mul;
}

bool is_exact(Term operation) {
  return exact_range(operation->op, operation->operands).fits(operation->type);
}

bool all_fit(const std::vector<Term>& operands, Type type) {
  return std::ranges::all_of(operands, [&](Term operand) { return operand->range.fits(type); });
}

/// The operation done in `type`, which holds its operands and its result.
Term done_in(Terms& terms, Type type, OpKind op, std::vector<Term> operands, Type result) {
  for (Term& operand : operands) operand = converted(terms, type, operand);
  return converted(terms, result, terms.node(op, type, std::move(operands)));
}

/// The index with the same value, for a constant or a converted index; or null.
Term as_index(Terms& terms, Term term) {
  if (term->is_constant()) return term->range.fits(Type::I32) ? terms.index(term->value) : nullptr;
  const bool is_index = term->is(OpKind::Cast) && term->operands[0]->type == Type::Index &&
                        term->operands[0]->range.fits(term->type);
  return is_index ? term->operands[0] : nullptr;
}

/// Arithmetic on converted indices, as index arithmetic; or null.
Term on_indices(Terms& terms, Term term) {
  const Term right = term->operands.back();
  const Term a = as_index(terms, term->operands.front());
  const Term b = right->type == Type::Index ? right : as_index(terms, right);
  if (a == nullptr || term->op > OpKind::Shr) return nullptr;
  Term result = nullptr;
  if (term->op <= OpKind::Max) {
    if (b == nullptr) return nullptr;
    result = term->op == OpKind::Neg ? terms.apply(term->op, Type::Index, {a})
                                     : terms.apply(term->op, Type::Index, {a, b});
  } else if (a->range.low >= 0 && right->is_constant()) {
    const auto power = [&](Wide value) {
      const bool is_power = value > 0 && value <= INT32_MAX && (value & (value - 1)) == 0;
      return is_power ? terms.index(value) : nullptr;
    };
    const Term low = power(right->value + 1);
    const Term high = power(terms.integer(term->type, -right->value)->value);
    if (term->op == OpKind::BitAnd && low != nullptr) {
      result = terms.apply(OpKind::Rem, Type::Index, {a, low});
    } else if (term->op == OpKind::BitAnd && high != nullptr) {
      result = terms.times(high, terms.apply(OpKind::Div, Type::Index, {a, high}));
    } else if (term->op == OpKind::BitAnd && power(right->value) != nullptr) {
      result =
          terms.minus(terms.apply(OpKind::Rem, Type::Index, {a, terms.index(2 * right->value)}),
                      terms.apply(OpKind::Rem, Type::Index, {a, power(right->value)}));
    } else if (term->op == OpKind::Shr && right->value >= 0 &&
               right->value < std::min(width(term->type), 31)) {
      result = terms.apply(OpKind::Div, Type::Index, {a, terms.index(Wide{1} << right->value)});
    }
  }
  return result != nullptr && result->range.fits(term->type) ? terms.cast(term->type, result)
                                                             : nullptr;
}

/// Operands with the same low bits, in as narrow a range as is easily found.
std::vector<Term> congruent_operands(Terms& terms, Term term) {
  std::vector<Term> operands = term->operands;
  for (Term& operand : operands) {
    operand = low_bits(operand, width(term->type));
    if (!operand->is_constant() || !ir::is_unsigned(term->type)) continue;
    const Wide negative = operand->value - ir::highest(term->type) - 1;
    if (width(term->type) >= 32 && negative >= INT16_MIN)
      operand = terms.integer(Type::I32, negative);
  }
  return operands;
}

Term ring_operation(Terms& terms, Term term) {
  const Term a = term->operands.front();
  const Term b = term->operands.back();
  if (term->op == OpKind::Mul) {
    if (a->equals(0) || b->equals(1)) return a;
    if (b->equals(0) || a->equals(1)) return b;
  } else if (term->op != OpKind::Neg) {
    if (b->equals(0)) return a;
    if (a->equals(0))
      return term->op == OpKind::Add ? b : terms.apply(OpKind::Neg, term->type, {b});
  }
  std::vector<Term> operands = congruent_operands(terms, term);
  if (const Term first = operands[0];
      term->op == OpKind::Mul && first == operands[1] && first->is(OpKind::Abs) && is_exact(first))
    operands = {first->operands[0], first->operands[0]};
  if (term->op == OpKind::Sub && operands[0]->is(OpKind::Max) && operands[1]->is(OpKind::Min) &&
      std::ranges::is_permutation(operands[0]->operands, operands[1]->operands) &&
      width(operands[0]->type) < 32) {
    const Term difference =
        done_in(terms, Type::I32, OpKind::Sub, operands[0]->operands, Type::I32);
    return done_in(terms, Type::I32, OpKind::Abs, {difference}, term->type);
  }
  const bool fits = all_fit(operands, Type::I32) && exact_range(term->op, operands).fits(Type::I32);
  return fits ? done_in(terms, Type::I32, term->op, operands, term->type) : term;
}

/// The same low bits, without the truncations inside that do not change them.
Term untruncated(Terms& terms, Term term, int bits, int depth) {
  term = low_bits(term, bits);
  if (depth == 0 || !is_ring_operation(term) || width(term->type) < bits) return term;
  const Type wrapping = unsigned_type(std::max(width(term->type), 32));
  std::vector<Term> operands = term->operands;
  bool is_changed = false;
  for (Term& operand : operands) {
    const Term plain = untruncated(terms, operand, bits, depth - 1);
    is_changed = is_changed || plain != low_bits(operand, width(term->type));
    operand = converted(terms, wrapping, plain);
  }
  return is_changed ? low_bits(terms.apply(term->op, wrapping, operands), bits) : term;
}

/// Whether `b` is `-a`, with nothing wrapped.
bool are_opposite(Term a, Term b) {
  if (b->is(OpKind::Neg)) return is_exact(b) && number(b->operands[0]) == a;
  return a->is(OpKind::Sub) && b->is(OpKind::Sub) && is_exact(a) && is_exact(b) &&
         a->operands[0] == b->operands[1] && a->operands[1] == b->operands[0];
}

/// The x of `max(x, 0) | max(-x, 0)`, as two saturating subtractions make it; or null.
Term under_magnitude(Term term) {
  const Term a = number(term->operands[0]);
  const Term b = number(term->operands[1]);
  const auto is_raised = [](Term part) {
    return part->is(OpKind::Max) && part->operands[1]->equals(0);
  };
  if (!is_raised(a) || !is_raised(b)) return nullptr;
  const Term x = number(a->operands[0]);
  const bool is_small = x->range.fits(Type::I32) && x->range.low > INT32_MIN;
  return is_small && are_opposite(x, number(b->operands[0])) ? x : nullptr;
}

Term extreme(Terms& terms, Term term) {
  const bool is_min = term->op == OpKind::Min;
  Term a = number(term->operands[0]);
  Term b = number(term->operands[1]);
  if (a == b || a->range.high <= b->range.low) return term->operands[is_min ? 0 : 1];
  if (b->range.high <= a->range.low) return term->operands[is_min ? 1 : 0];
  if (a->is_constant()) std::swap(a, b);
  const bool is_small = all_fit({a, b}, Type::I32);
  if (!is_min && is_small && are_opposite(a, b))
    return done_in(terms, Type::I32, OpKind::Abs, {a}, term->type);
  // A clamp applies its lower limit first.
  if (!is_min && b->is_constant() && a->is(OpKind::Min) && a->operands[1]->is_constant() &&
      b->range.fits(a->type) && b->value <= a->operands[1]->value) {
    const Term raised =
        terms.apply(OpKind::Max, a->type, {a->operands[0], converted(terms, a->type, b)});
    return converted(terms, term->type,
                     terms.apply(OpKind::Min, a->type, {raised, a->operands[1]}));
  }
  const bool is_alike = b->is_constant() ? b->range.fits(a->type) : a->type == b->type;
  const Type type = is_alike ? a->type : is_small ? Type::I32 : term->type;
  return done_in(terms, type, term->op, {a, b}, term->type);
}

/// `(x * c) >> k` is `x / d` if c * d exceeds 2^k by so little that x times that is below 2^k.
Term with_division(Terms& terms, Term term) {
  const Term shift = number(term);
  if (!shift->is(OpKind::Shr) || !shift->operands[1]->is_constant()) return term;
  const Term product = number(shift->operands[0]);
  const Wide distance = shift->operands[1]->value;
  if (!product->is(OpKind::Mul) || !is_exact(product) || distance < 16 || distance > 40)
    return term;
  const Wide power = Wide{1} << distance;
  for (const std::size_t side : {0U, 1U}) {
    const Term x = number(product->operands[side]);
    const Term factor = product->operands[1 - side];
    if (!factor->is_constant() || factor->value <= 0 || x->range.low < 0) continue;
    const Wide divisor = (power + factor->value - 1) / factor->value;
    if (!x->range.fits(Type::I32) || divisor > INT16_MAX ||
        x->range.high * (factor->value * divisor - power) >= power)
      continue;
    return done_in(terms, Type::I32, OpKind::Div, {x, terms.integer(Type::I32, divisor)},
                   term->type);
  }
  return term;
}

Term conversion(Terms& terms, Term term) {
  const Term operand = term->operands[0];
  if (ir::is_float(operand->type) && term->op == OpKind::Bitcast) return term;
  if (!is_c_integer(operand->type)) return term;
  const int bits = width(term->type);
  Term inner = low_bits(operand, bits);
  if (!inner->range.fits(term->type)) inner = untruncated(terms, inner, bits, 3);
  const Term plain = converted(terms, term->type, inner);
  return moves_bits(number(inner)) && plain->is(OpKind::Cast) ? by_bits(terms, plain, plain)
                                                              : plain;
}

}  // namespace

Type unsigned_type(int bits) {
  return bits == 8 ? Type::U8 : bits == 16 ? Type::U16 : bits == 32 ? Type::U32 : Type::U64;
}

Term number(Term term) {
  while (is_conversion(term) && term->operands[0]->range.fits(term->type)) term = term->operands[0];
  return term;
}

Term low_bits(Term term, int bits) {
  while (is_conversion(term) &&
         (width(term->type) >= bits || term->operands[0]->range.fits(term->type)))
    term = term->operands[0];
  return term;
}

Term converted(Terms& terms, Type type, Term term) {
  if (term->is_constant()) return terms.integer(type, term->value);
  if (term->type == type) return term;
  term = low_bits(term, width(type));
  if (term->is(OpKind::Cast) && term->operands[0]->type == Type::Index &&
      (width(term->type) >= width(type) || term->operands[0]->range.fits(term->type)))
    term = term->operands[0];
  return term->type == type ? term : terms.node(OpKind::Cast, type, {term});
}

Term bitwise(Terms& terms, OpKind op, Type type, Term a, Term b) {
  if (op != OpKind::Shl && op != OpKind::Shr) {
    const std::vector<Term> operands = {low_bits(a, width(type)), low_bits(b, width(type))};
    if (all_fit(operands, Type::I32)) return done_in(terms, Type::I32, op, operands, type);
    return done_in(terms, type, op, {a, b}, type);
  }
  if (b->equals(0)) return converted(terms, type, a);
  const Term distance = terms.integer(Type::I32, b->value);
  const auto shifted = [&](Type in, Term value) {
    return converted(terms, type, terms.node(op, in, {converted(terms, in, value), distance}));
  };
  const bool is_short = b->value < 31;
  if (op == OpKind::Shr) {
    const Term value = number(converted(terms, type, a));
    return shifted(is_short && value->range.fits(Type::I32) ? Type::I32 : type, value);
  }
  const Term value = low_bits(a, width(type));
  const Term factor = terms.integer(Type::I32, is_short ? Wide{1} << b->value : 0);
  if (!is_short || !exact_range(OpKind::Mul, {value, factor}).fits(Type::I32))
    return shifted(unsigned_type(std::max(width(type), 32)), value);
  return value->range.low >= 0 ? shifted(Type::I32, value)
                               : done_in(terms, Type::I32, OpKind::Mul, {value, factor}, type);
}

Term by_integer_rules(Terms& terms, Term operation) {
  const OpKind op = operation->op;
  const Term a = operation->operands.front();
  const Term b = operation->operands.back();
  if (op == OpKind::Cast || op == OpKind::Bitcast) return conversion(terms, operation);
  if (const Term index = on_indices(terms, operation)) return index;
  if (is_ring_operation(operation)) return ring_operation(terms, operation);
  if (op == OpKind::Min || op == OpKind::Max) return extreme(terms, operation);
  if (op == OpKind::BitNot) return operation;
  if (const Term x = op == OpKind::BitOr ? under_magnitude(operation) : nullptr)
    return done_in(terms, Type::I32, OpKind::Abs, {x}, operation->type);
  if (op == OpKind::Shl || op == OpKind::Shr) {
    if (!b->is_constant() || b->value < 0 || b->value >= width(operation->type)) return operation;
  } else if (op == OpKind::Div || op == OpKind::Rem || op == OpKind::Abs) {
    if (op == OpKind::Abs && a->range.low >= 0) return a;
    const bool is_small = all_fit(operation->operands, Type::I32) && a->range.low > INT32_MIN;
    return is_small ? done_in(terms, Type::I32, op, operation->operands, operation->type)
                    : operation;
  }
  return with_division(terms, by_bits(terms, operation, bitwise(terms, op, operation->type, a, b)));
}

Term by_comparison_rules(Terms& terms, Term comparison) {
  const OpKind op = comparison->op;
  std::vector<Term> operands = comparison->operands;
  ir::Interval difference = exact_range(OpKind::Sub, operands);
  if (operands[0]->type == Type::Index) difference = terms.minus(operands[0], operands[1])->range;
  if (operands[0] == operands[1]) difference = {0, 0};
  const auto holds = [&](Wide value) {
    return ir::compare<Wide>(op, std::clamp(value, difference.low, difference.high), 0);
  };
  if (holds(difference.low) == holds(0) && holds(0) == holds(difference.high))
    return terms.boolean(holds(0));
  if (operands[0]->type == Type::Index) return comparison;
  const Term a = as_index(terms, operands[0]);
  const Term b = as_index(terms, operands[1]);
  if (a != nullptr && b != nullptr) return terms.apply(op, Type::Bool, {a, b});
  const Term flag = number(operands[0]);
  if (op == OpKind::Ne && operands[1]->equals(0) && flag->is(OpKind::Cast) &&
      flag->operands[0]->type == Type::Bool)
    return flag->operands[0];
  if (!all_fit(operands, Type::I32)) return comparison;
  for (Term& operand : operands) operand = converted(terms, Type::I32, operand);
  return terms.node(op, Type::Bool, std::move(operands));
}

}  // namespace lw::checker::unrolled
