// Index expressions as sums of products.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/expr.h"

namespace lw::ir {

/// A coefficient times factors, which are index expressions other than sums and products.
struct Term {
  std::int64_t coefficient = 1;
  std::vector<Expr> factors;
};

/// Terms keep the order in which they first appeared, so that output follows the source.
class Polynomial {
 public:
  Polynomial() = default;
  explicit Polynomial(const Expr& index);
  explicit Polynomial(const Term& term);

  /// Each has factors and a coefficient other than zero.
  const std::vector<Term>& terms() const { return terms_; }
  std::int64_t offset() const { return offset_; }
  std::optional<std::int64_t> constant() const;
  Expr expr() const;

  Polynomial operator+(const Polynomial& other) const;
  Polynomial operator-(const Polynomial& other) const;
  Polynomial operator*(const Polynomial& other) const;
  Polynomial operator*(std::int64_t factor) const;

  struct Linear;
  /// This as `slope * symbol + rest`, if neither part then mentions the symbol.
  std::optional<Linear> linear_in(const Sym& symbol) const;

  struct Division;
  /// This as `quotient * divisor + remainder`, taking out every multiple of the divisor's term
  /// of highest degree.
  Division divide(const Polynomial& divisor) const;

 private:
  void add(const Term& term);

  std::vector<Term> terms_;
  std::int64_t offset_ = 0;
};

struct Polynomial::Linear {
  Polynomial slope;
  Polynomial rest;
};

struct Polynomial::Division {
  Polynomial quotient;
  Polynomial remainder;
};

/// `a - b`, if that is the same for all values.
std::optional<std::int64_t> constant_difference(const Expr& a, const Expr& b);

}  // namespace lw::ir
