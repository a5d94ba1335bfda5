#include "ir/polynomial.h"

#include <algorithm>

#include "ir/traverse.h"
#include "support/checked.h"

namespace lw::ir {
namespace {

constexpr std::size_t kMostTerms = 1024;
constexpr std::size_t kHighestDegree = 32;

/// `factors` less one of each of `removed`, if it has them all.
std::optional<std::vector<Expr>> without(std::vector<Expr> factors,
                                         const std::vector<Expr>& removed) {
  for (const Expr& factor : removed) {
    const auto found =
        std::ranges::find_if(factors, [&](const Expr& other) { return same(factor, other); });
    if (found == factors.end()) return std::nullopt;
    factors.erase(found);
  }
  return factors;
}

bool same_factors(const std::vector<Expr>& a, const std::vector<Expr>& b) {
  if (a.size() != b.size()) return false;
  return a.size() == 1 ? same(a[0], b[0]) : without(a, b).has_value();
}

Expr product(std::int64_t coefficient, const std::vector<Expr>& factors) {
  Expr result = coefficient == 1 ? Expr() : Expr(coefficient);
  for (const Expr& factor : factors) result = result ? result * factor : factor;
  return result ? result : Expr(1);
}

}  // namespace

Polynomial::Polynomial(const Term& term) { add(term); }

Polynomial::Polynomial(const Expr& index) {
  const auto* operation = index.as<Op>();
  const auto operand = [&](std::size_t i) { return Polynomial(operation->operands[i]); };
  if (const auto value = ir::constant(index)) {
    add({*value, {}});
  } else if (as_op(index, OpKind::Add) != nullptr) {
    *this = operand(0) + operand(1);
  } else if (as_op(index, OpKind::Sub) != nullptr) {
    *this = operand(0) - operand(1);
  } else if (as_op(index, OpKind::Mul) != nullptr) {
    *this = operand(0) * operand(1);
  } else if (as_op(index, OpKind::Neg) != nullptr) {
    *this = operand(0) * -1;
  } else {
    terms_.push_back({1, {index}});
  }
}

void Polynomial::add(const Term& term) {
  if (term.factors.empty()) {
    offset_ = checked_add(offset_, term.coefficient);
    return;
  }
  const auto like = std::ranges::find_if(
      terms_, [&](const Term& other) { return same_factors(term.factors, other.factors); });
  if (like != terms_.end()) {
    like->coefficient = checked_add(like->coefficient, term.coefficient);
    if (like->coefficient == 0) terms_.erase(like);
  } else if (term.coefficient != 0) {
    if (terms_.size() >= kMostTerms || term.factors.size() > kHighestDegree) {
      fail(Problem::Unsupported, "an index expression is too large to multiply out");
    }
    terms_.push_back(term);
  }
}

std::optional<std::int64_t> Polynomial::constant() const {
  return terms_.empty() ? std::optional(offset_) : std::nullopt;
}

Expr Polynomial::expr() const {
  std::vector<Term> ordered = terms_;
  if (offset_ != 0) ordered.push_back({offset_, {}});
  if (ordered.empty()) return 0;
  // Start with a positive term where there is one: `n - i`, not `-i + n`.
  const auto lead =
      std::ranges::find_if(ordered, [](const Term& term) { return term.coefficient > 0; });
  if (lead != ordered.end()) std::rotate(ordered.begin(), lead, lead + 1);

  const Term& first = ordered.front();
  const bool negated = first.coefficient == -1 && !first.factors.empty();
  Expr sum = negated ? op(OpKind::Neg, {product(1, first.factors)})
                     : product(first.coefficient, first.factors);
  for (std::size_t i = 1; i < ordered.size(); ++i) {
    const auto& [coefficient, factors] = ordered[i];
    sum = coefficient > 0 ? sum + product(coefficient, factors)
                          : sum - product(-coefficient, factors);
  }
  return sum;
}

Polynomial Polynomial::operator+(const Polynomial& other) const {
  Polynomial sum = *this;
  for (const Term& term : other.terms_) sum.add(term);
  sum.offset_ = checked_add(offset_, other.offset_);
  return sum;
}

Polynomial Polynomial::operator-(const Polynomial& other) const { return *this + other * -1; }

Polynomial Polynomial::operator*(std::int64_t factor) const {
  if (factor == 0) return {};
  Polynomial scaled = *this;
  for (Term& term : scaled.terms_) term.coefficient = checked_mul(term.coefficient, factor);
  scaled.offset_ = checked_mul(offset_, factor);
  return scaled;
}

Polynomial Polynomial::operator*(const Polynomial& other) const {
  Polynomial result;
  for (const Term& left : terms_) {
    for (const Term& right : other.terms_) {
      Term both{checked_mul(left.coefficient, right.coefficient), left.factors};
      both.factors.insert(both.factors.end(), right.factors.begin(), right.factors.end());
      result.add(both);
    }
    result.add({checked_mul(left.coefficient, other.offset_), left.factors});
  }
  return result + other * offset_;
}

std::optional<Polynomial::Linear> Polynomial::linear_in(const Sym& symbol) const {
  Linear parts;
  parts.rest.offset_ = offset_;
  const std::vector<Expr> once = {var(symbol)};
  for (const Term& term : terms_) {
    const auto others = without(term.factors, once);
    const std::vector<Expr>& factors = others ? *others : term.factors;
    if (std::ranges::any_of(factors, [&](const Expr& factor) { return mentions(factor, symbol); }))
      return std::nullopt;
    (others ? parts.slope : parts.rest).add({term.coefficient, factors});
  }
  return parts;
}

Polynomial::Division Polynomial::divide(const Polynomial& divisor) const {
  Term lead{divisor.offset_, {}};
  for (const Term& term : divisor.terms_) {
    if (term.factors.size() > lead.factors.size()) lead = term;
  }
  Division result{{}, *this};
  if (lead.coefficient == 0) return result;
  const auto quotient_of = [&](const Term& term) -> std::optional<Term> {
    auto factors = without(term.factors, lead.factors);
    if (!factors || term.coefficient % lead.coefficient != 0) return std::nullopt;
    return Term{term.coefficient / lead.coefficient, std::move(*factors)};
  };
  // Each round keeps the identity true, so stopping early is harmless.
  for (std::size_t round = 0; round < kMostTerms; ++round) {
    std::optional<Term> next;
    for (const Term& term : result.remainder.terms_) {
      if (!next) next = quotient_of(term);
    }
    if (!next) break;
    result.quotient.add(*next);
    result.remainder = result.remainder - Polynomial(*next) * divisor;
  }
  if (lead.factors.empty()) {
    result.quotient.offset_ = result.remainder.offset_ / lead.coefficient;
    result.remainder.offset_ %= lead.coefficient;
  }
  return result;
}

std::optional<std::int64_t> constant_difference(const Expr& a, const Expr& b) {
  return (Polynomial(a) - Polynomial(b)).constant();
}

}  // namespace lw::ir
