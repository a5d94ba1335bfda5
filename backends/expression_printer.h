// IR expressions as C and C++ with exactly the same values.
#pragma once

#include <unordered_map>
#include <utility>
#include <vector>

#include "backends/dialect.h"
#include "backends/folding.h"
#include "backends/names.h"
#include "backends/ranges.h"

namespace lw::backends {

/// How many last dimensions of a buffer make one variable: a register's lanes, or a fragment's rows
/// and lanes. Plain memory has none.
std::size_t register_rank(const ir::Symbol& buffer);

/// Every index must fit in 64 bits, as `find_limits` shows. A conversion that keeps the value is
/// printed only where an operation needs its type.
class ExpressionPrinter {
 public:
  ExpressionPrinter(const Dialect& dialect, const Names& names, const Ranges& ranges)
      : dialect_(dialect), names_(names), ranges_(ranges) {}

  Code print(const ir::Expr& expr) const;
  /// In a type that converts to `ptrdiff_t` and compares with it without a change of sign.
  Code print_signed(const ir::Expr& index) const;
  /// The register that holds the element.
  std::string row(const ir::Load& element) const;
  /// What follows the target of an assignment: "= e", or "+= e" and the like where that is the
  /// same.
  std::string assignment(const ir::Assign& assign) const;

  /// Says how many subscripts C takes for a local that the new code declares.
  void set_written_rank(const ir::Sym& local, std::size_t rank) { ranks_[local.get()] = rank; }

  std::size_t written_rank(const ir::Symbol& buffer) const;
  /// Says how many first subscripts of a local on a GPU name its owner, and so are left out.
  void set_owner_rank(const ir::Sym& local, std::size_t rank) { owners_[local.get()] = rank; }

  /// Indices that print as the name of a constant, innermost scope last.
  std::vector<std::pair<ir::Expr, Code>> named;
  Folding folding;

 private:
  /// In the IR's type for it.
  Code print_exactly(const ir::Expr& expr) const;
  Code library_call(ir::Type type, const ir::Op& op) const;
  Code element(const ir::Load& element) const;
  std::string subscript(const ir::Expr& index) const;
  /// Those that follow the owner's, but for the last `omitted`.
  std::string subscripts(const ir::Load& element, std::size_t omitted) const;
  Code operation(const ir::Expr& expr, const ir::Op& op) const;
  Code conversion(ir::Type to, const ir::Expr& operand) const;
  Code unary(const ir::Expr& expr, const ir::Op& op) const;
  Code index_arithmetic(const ir::Expr& expr, const ir::Op& op) const;
  Code value_arithmetic(ir::Type type, const ir::Op& op) const;
  Code extreme(ir::Type type, const ir::Op& op) const;
  Code selection(const ir::Op& op) const;
  /// Two operands of one IR type, such that C's usual conversions keep both their values.
  std::pair<Code, Code> comparable(const ir::Expr& a, const ir::Expr& b) const;

  const Dialect& dialect_;
  const Names& names_;
  const Ranges& ranges_;
  std::unordered_map<const ir::Symbol*, std::size_t> ranks_;
  std::unordered_map<const ir::Symbol*, std::size_t> owners_;
};

}  // namespace lw::backends
