#include <algorithm>
#include <map>

#include "checker/unrolled/rules.h"

namespace lw::checker::unrolled {
namespace {

using ir::OpKind;
using ir::Type;
using ir::Wide;

constexpr std::size_t kMostParts = 64;
constexpr std::size_t kHighestDegree = 8;

/// A sum that is being put together.
class Linear {
 public:
  explicit Linear(Terms& terms) : terms_(terms) {}

  Linear& add(Term index, Wide scale) {
    if (index->is_constant() || index->kind == TermNode::Kind::Sum) {
      offset_ = small(offset_ + index->value * scale);
      for (std::size_t i = 0; i < index->operands.size(); ++i)
        add(index->operands[i], small(index->coefficients[i] * scale));
    } else {
      auto& [part, coefficient] = parts_[index->id];
      part = index;
      coefficient = small(coefficient + scale);
    }
    return *this;
  }

  Term term() const {
    if (parts_.size() > kMostParts) throw Stuck("an index has too many terms");
    std::vector<Term> operands;
    std::vector<Wide> coefficients;
    for (const auto& [id, part] : parts_) {
      if (part.second == 0) continue;
      operands.push_back(part.first);
      coefficients.push_back(part.second);
    }
    return terms_.sum(std::move(operands), std::move(coefficients), offset_);
  }

 private:
  static Wide small(Wide value) {
    if (value > INT64_MAX || value < -INT64_MAX) throw Stuck("an index is too large");
    return value;
  }

  Terms& terms_;
  std::map<std::size_t, std::pair<Term, Wide>> parts_;
  Wide offset_ = 0;
};

void gather_factors(Term part, std::vector<Term>& factors) {
  if (!part->is(OpKind::Mul)) return factors.push_back(part);
  for (const Term operand : part->operands) gather_factors(operand, factors);
}

Term product(Terms& terms, Term a, Term b) {
  if (b->is_constant()) return Linear(terms).add(a, b->value).term();
  if (a->is_constant() || b->kind == TermNode::Kind::Sum) {
    if (a->kind != TermNode::Kind::Sum) return product(terms, b, a);
  }
  if (a->kind == TermNode::Kind::Sum) {
    Linear total(terms);
    total.add(b, a->value);
    for (std::size_t i = 0; i < a->operands.size(); ++i)
      total.add(product(terms, a->operands[i], b), a->coefficients[i]);
    return total.term();
  }
  std::vector<Term> factors;
  gather_factors(a, factors);
  gather_factors(b, factors);
  if (factors.size() > kHighestDegree) throw Stuck("an index has too many factors");
  std::ranges::sort(factors, {}, &TermNode::id);
  Term result = factors[0];
  for (std::size_t i = 1; i < factors.size(); ++i)
    result = terms.node(OpKind::Mul, Type::Index, {result, factors[i]});
  return terms.bound(result);
}

/// The truncated quotient without a division; or null.
Term quotient(Terms& terms, Term dividend, Wide divisor) {
  const ir::Interval& range = dividend->range;
  if (divisor == 1) return dividend;
  if (range.fits(Type::I64) && range.low / divisor == range.high / divisor)
    return terms.index(range.low / divisor);
  if (dividend->kind != TermNode::Kind::Sum) return nullptr;
  std::vector<Wide> coefficients = dividend->coefficients;
  for (Wide& coefficient : coefficients) {
    if (coefficient % divisor != 0) return nullptr;
    coefficient /= divisor;
  }
  const Wide left_over = (dividend->value % divisor + divisor) % divisor;
  const Wide rounded_down = (dividend->value - left_over) / divisor;
  if (left_over != 0 && range.low < 0 && range.high > 0) return nullptr;
  return terms.sum(dividend->operands, std::move(coefficients),
                   left_over != 0 && range.low < 0 ? rounded_down + 1 : rounded_down);
}

}  // namespace

Term by_index_rules(Terms& terms, Term operation) {
  const Term a = operation->operands.front();
  const Term b = operation->operands.back();
  switch (operation->op) {
    case OpKind::Neg: return Linear(terms).add(a, -1).term();
    case OpKind::Add: return Linear(terms).add(a, 1).add(b, 1).term();
    case OpKind::Sub: return Linear(terms).add(a, 1).add(b, -1).term();
    case OpKind::Mul: return product(terms, a, b);
    case OpKind::Div:
    case OpKind::Rem: {
      const Term whole = b->is_constant() && b->value > 0 ? quotient(terms, a, b->value) : nullptr;
      if (whole == nullptr) return operation;
      return operation->op == OpKind::Div ? whole
                                          : Linear(terms).add(a, 1).add(whole, -b->value).term();
    }
    case OpKind::Min:
    case OpKind::Max: {
      const ir::Interval difference = terms.minus(a, b)->range;
      if (difference.low < 0 && difference.high > 0) return operation;
      return (difference.high <= 0) == (operation->op == OpKind::Min) ? a : b;
    }
    case OpKind::Cast: {
      const Term plain = number(a);
      if (plain != a) return terms.cast(Type::Index, plain);
      const bool is_index = a->is(OpKind::Cast) && is_c_integer(a->type) &&
                            a->operands[0]->type == Type::Index &&
                            a->operands[0]->range.fits(a->type);
      return is_index ? a->operands[0] : operation;
    }
    default: return operation;
  }
}

std::pair<Term, Wide> base_and_offset(Terms& terms, Term index) {
  if (!index->is_constant() && index->kind != TermNode::Kind::Sum) return {index, 0};
  return {terms.sum(index->operands, index->coefficients, 0), index->value};
}

}  // namespace lw::checker::unrolled
