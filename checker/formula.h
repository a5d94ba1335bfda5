// Expressions as linear formulas, for the affine fast path.
#pragma once

#include <utility>
#include <vector>

#include "checker/elimination.h"
#include "ir/expr.h"

namespace lw::checker {

/// Holds if all its constraints do, and one alternative of each choice.
struct Formula {
  std::vector<Constraint> constraints;
  std::vector<std::vector<Formula>> choices;
};

/// Division, min, max and ?: get a variable each and an exact definition. Whatever else is not
/// linear gets a free variable, so a formula has at least the solutions of its expression.
class Linearizer {
 public:
  void require(const ir::Expr& condition) { add(condition, true, formula_); }
  Linear value(const ir::Expr& expr);

  const Formula& formula() const { return formula_; }
  std::size_t variables() const { return atoms_.size(); }
  struct Product {
    Linear result;
    Linear left;
    Linear right;
  };
  /// The free variables that stand for products.
  const std::vector<Product>& products() const { return products_; }
  /// Whether, those aside, each variable is fully described.
  bool is_exact() const { return is_exact_; }

 private:
  void add(const ir::Expr& condition, bool wanted, Formula& into);
  void add_comparison(ir::OpKind kind, const ir::Expr& a, const ir::Expr& b, Formula& into);
  void add_at_most(const ir::Expr& a, const ir::Expr& b, int margin, Formula& into);
  Linear operation_value(const ir::Expr& expr, const ir::Op& operation);
  Linear quotient(const ir::Expr& dividend, std::int64_t divisor);
  Linear chosen(const ir::Expr& expr, const ir::Op& operation);
  Linear product(const ir::Expr& expr, const ir::Op& operation);
  Linear unknown(const ir::Expr& expr);
  /// The variable that stands for `expr`, and whether it is new.
  std::pair<Linear, bool> atom(const ir::Expr& expr);

  Formula formula_;
  std::vector<ir::Expr> atoms_;
  std::vector<Product> products_;
  bool is_exact_ = true;
};

}  // namespace lw::checker
