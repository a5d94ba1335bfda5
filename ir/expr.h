// Symbols and expressions. docs/semantics.md gives their meaning.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ir/type.h"
#include "support/source.h"

namespace lw::ir {

struct Access;
struct ExprNode;
struct Memory;
struct Symbol;

/// A symbol is its address; only printers care about its name.
using Sym = std::shared_ptr<const Symbol>;

/// An immutable, shared expression, or null.
class Expr {
 public:
  Expr() = default;
  explicit Expr(std::shared_ptr<const ExprNode> node) : node_(std::move(node)) {}
  /// An index constant.
  Expr(std::int64_t value);  // NOLINT(google-explicit-constructor): lets `i + 1` read as it should

  explicit operator bool() const { return node_ != nullptr; }
  const ExprNode* operator->() const { return node_.get(); }
  const ExprNode* get() const { return node_.get(); }
  Type type() const;
  /// The node if it is a `Node`, else null.
  template <class Node>
  const Node* as() const;

 private:
  std::shared_ptr<const ExprNode> node_;
};

enum class Role : std::uint8_t {
  Parameter,  ///< A scalar argument, which never changes. Read with `Var`.
  Counter,    ///< A loop's counter, of type `Index`. Read with `Var`.
  Array,      ///< Memory that the caller owns. Read with `Load`.
  Local,      ///< What an `Alloc` declares; a scalar has rank 0. Read with `Load`.
};

struct Symbol {
  std::string name;
  Role role = Role::Parameter;
  Type type = Type::Index;  ///< Of the value, or of one element.
  std::string spelling;     ///< `type` as the source wrote it, unqualified; may be empty.
  SourceRange where;

  /// Row-major extents, which mention only parameters. The first is null for an array of unknown
  /// length; where it is known, every element inside the shape may be read.
  std::vector<Expr> shape;
  /// Where it lives; null for ordinary memory.
  std::shared_ptr<const Memory> memory;

  /// How many subscripts C takes for an array: 1 for `float*` whatever its rank, 2 for `a[][8]`.
  std::size_t written_rank = 1;
  bool is_restrict = false;
  bool read_only = false;  ///< An array that the kernel never writes.
  /// Subscripts of a read-only array may leave their rows, so that two of them name one element.
  bool rows_may_overlap = false;
  /// A local that a rewrite made, so that its accesses must be proved in bounds.
  bool is_scratch = false;
  /// How the source reaches it; null for a plain variable.
  std::shared_ptr<const Access> access;

  std::size_t rank() const { return shape.size(); }
};

Sym make_symbol(Symbol symbol);
Sym make_counter(std::string name);

enum class OpKind : std::uint8_t {
  // Operands have the result's type, except that a shift count has any integer type.
  Neg,
  Add,
  Sub,
  Mul,
  Div,
  Rem,
  Min,
  Max,
  BitNot,
  BitAnd,
  BitOr,
  BitXor,
  Shl,
  Shr,
  Abs,
  Sqrt,
  Exp,
  Log,
  Tanh,
  // The rest of the C library's functions: see ir/math_function.h.
  Floor,
  Ceil,
  Trunc,
  Round,
  Rint,
  Cbrt,
  Exp2,
  Expm1,
  Log2,
  Log10,
  Log1p,
  Sin,
  Cos,
  Tan,
  Asin,
  Acos,
  Atan,
  Sinh,
  Cosh,
  Asinh,
  Acosh,
  Atanh,
  Erf,
  Erfc,
  Lgamma,
  Tgamma,
  Pow,
  Atan2,
  Hypot,
  Fmod,
  Fmin,
  Fmax,
  Fdim,
  Copysign,
  // One rounding.
  Fma,
  // Two operands of one type give a Bool.
  Lt,
  Le,
  Gt,
  Ge,
  Eq,
  Ne,
  // These evaluate only the operands that C would.
  Not,
  And,
  Or,
  Select,
  Cast,     ///< C's conversion; an integer wraps.
  Narrow,   ///< An index as a signed or unsigned integer that is known to hold it.
  Bitcast,  ///< The same bits as another type of the same size.
};

/// An integer or Bool constant. A `U64` is stored as its bit pattern.
struct Int {
  std::int64_t value = 0;
};
struct Real {
  double value = 0;  ///< Exactly representable in the node's type.
};
struct Var {
  Sym symbol;
};
struct Load {
  Sym buffer;
  std::vector<Expr> index;  ///< One `Index` for each dimension.
};
struct Op {
  OpKind kind;
  std::vector<Expr> operands;
};
/// Some value of its type, on which nothing observable may depend.
struct Unspecified {};

struct ExprNode {
  Type type;
  std::variant<Int, Real, Var, Load, Op, Unspecified> node;
};

inline Type Expr::type() const { return node_->type; }

template <class Node>
const Node* Expr::as() const {
  return std::get_if<Node>(&node_->node);
}

// Builders. They fold nothing: see ir/simplify.h.

Expr integer(Type type, std::int64_t value);
Expr boolean(bool value);
Expr real(Type type, double value);
/// A number from a script as a constant; bad input if an integer type cannot hold it.
Expr number(Type type, double value);
Expr var(const Sym& symbol);
Expr load(const Sym& buffer, std::vector<Expr> index);
Expr unspecified(Type type);
/// Any operation but a conversion; the type follows from the operands.
Expr op(OpKind kind, std::vector<Expr> operands);
/// `value` itself if it has the type already.
Expr cast(Type type, const Expr& value);
Expr narrow(Type type, const Expr& index);
Expr bitcast(Type type, const Expr& value);
/// The same operation on other operands.
Expr with_operands(const Expr& operation, std::vector<Expr> operands);

Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);
Expr operator/(const Expr& a, const Expr& b);
Expr operator%(const Expr& a, const Expr& b);
Expr operator<(const Expr& a, const Expr& b);
Expr operator<=(const Expr& a, const Expr& b);
Expr operator>(const Expr& a, const Expr& b);
Expr operator>=(const Expr& a, const Expr& b);
Expr eq(const Expr& a, const Expr& b);
Expr ne(const Expr& a, const Expr& b);
Expr min(const Expr& a, const Expr& b);
Expr max(const Expr& a, const Expr& b);
Expr select(const Expr& condition, const Expr& then, const Expr& otherwise);
/// Named, because `!e` and `a && b` test for null.
Expr negation(const Expr& condition);
Expr all_of(const std::vector<Expr>& conditions);
Expr any_of(const std::vector<Expr>& conditions);

// Queries.

/// The value of an integer or Bool constant, if it is one and fits.
std::optional<std::int64_t> constant(const Expr& expr);
/// The node if it is an operation of this kind, else null.
const Op* as_op(const Expr& expr, OpKind kind);
bool is_comparison(OpKind kind);
/// Whether its first operand decides which of the others are evaluated.
bool is_lazy(const Expr& expr);
/// Structural equality; constants compare by their bits.
bool same(const Expr& a, const Expr& b);
bool same(const std::vector<Expr>& a, const std::vector<Expr>& b);
/// The operands of nested `And`s, left to right.
std::vector<Expr> conjuncts(const Expr& condition);

}  // namespace lw::ir
