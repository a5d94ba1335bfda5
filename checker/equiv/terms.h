// Symbolic values in normal forms. Each is stored once, so equal pointers mean equal values.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ir/interval.h"
#include "ir/kernel.h"

namespace lw::checker::equiv {

using ir::OpKind;
using ir::Type;
using ir::Wide;

struct Node;
using Term = const Node*;

/// The order of creation, in which operands come before their users.
struct Earlier {
  bool operator()(Term a, Term b) const;
  bool operator()(const std::vector<Term>& a, const std::vector<Term>& b) const;
};

/// A two's complement format of 1 to 64 bits.
struct Width {
  int bits = 64;
  bool is_signed = true;

  static Width of(Type type);
  ir::Interval range() const;
  bool holds(const ir::Interval& values) const;
  Wide wrapped(Wide value) const;
  bool operator==(const Width&) const = default;
};

enum class Form : std::uint8_t {
  Constant,
  Unknown,
  Element,     ///< Of the memory numbered `value`, at the address that is its operand.
  Polynomial,  ///< Wrapped to `width`; of floats, only under `reassociate`.
  Operation,
  Overflow,  ///< Whether the exact result of `kind` leaves `width`.
};

/// The coefficient of each product: modulo 2^64 for integers, and a double's bits for floats.
using Monomials = std::map<std::vector<Term>, std::uint64_t, Earlier>;

/// An integer is a number without a C type, and a truth value is 0 or 1. Every operation is total;
/// `Machine` records apart where C leaves it undefined.
struct Node {
  Form form = Form::Constant;
  Type type = Type::Index;  ///< `Index` for every integer.
  OpKind kind = OpKind::Add;
  Width width;
  Wide value = 0;              ///< An integer, a float's bits, or what tells unknowns apart.
  std::vector<Term> operands;  ///< For a polynomial, the factors of all its products in turn.
  std::vector<std::pair<std::uint64_t, std::size_t>> products;  ///< Coefficients and degrees.

  /// Holds an integer for all values of the unknowns. It narrows as more is learned.
  mutable ir::Interval range;
  std::uint32_t id = 0;
  /// A float made from raw bits or from a literal that is not finite: `finite` says nothing of it.
  bool is_special = false;
  /// A float that an earlier iteration or loop may have set to an infinite literal, or one made
  /// from such: `finite` does not rule that value out.
  bool is_inherited = false;
  /// The only unknown or element that it depends on, if there is just one.
  Term sole_leaf = nullptr;
  Term family = nullptr;  ///< Of an element's address.

  bool is_constant() const { return form == Form::Constant; }
  bool is_leaf() const { return form == Form::Unknown || form == Form::Element; }
  bool is_float() const { return type != Type::Index; }
  bool is(OpKind wanted) const { return form == Form::Operation && kind == wanted; }
  bool is(Wide number) const { return is_constant() && value == number; }
  Monomials monomials() const;
};

class Terms {
 public:
  /// Floats that differ only as `allowed` permits may get the same term.
  explicit Terms(std::vector<ir::OptIn> allowed = {}) : allowed_(std::move(allowed)) {}
  Terms(const Terms&) = delete;
  Terms& operator=(const Terms&) = delete;

  bool allows(ir::OptIn opt_in) const;
  std::size_t size() const { return nodes_.size(); }

  Term number(Wide value);
  /// An integer, or a float from its bits.
  Term constant(Type type, Wide value);
  /// A new one at each call. The range is ignored for a float.
  Term unknown(Type type, const ir::Interval& range);
  /// What a loop has left in a local. A mask `is_special`.
  Term inherited(Type type, bool is_special);
  Term element(std::size_t memory, Term address, Type type, const ir::Interval& range,
               bool is_inherited = false);
  void mark_stride(Term unknown) { strides_.insert(unknown); }
  /// The address without its constant and its multiples of strides. Different addresses of one
  /// family are different elements, provided that rows do not overlap.
  Term family(Term address);

  Term negation(Term a);
  Term both(Term a, Term b);
  Term either(Term a, Term b);
  Term implies(Term a, Term b) { return either(negation(a), b); }
  Term select(Term condition, Term then, Term otherwise);
  Term compare(OpKind kind, Term a, Term b);
  Term within(Term a, const ir::Interval& range);

  /// C's operation in `type`, but wrapping where that is undefined. Unary ones ignore `b`.
  Term integer(OpKind kind, Type type, Term a, Term b);
  Term overflows(OpKind kind, Type type, Term a, Term b);
  Term wrap(Width width, Term a);
  Term polynomial(Width width, const Monomials& sum);
  /// Congruent to `a` modulo 2^bits.
  Monomials expansion(Term a, int bits);

  Term real(OpKind kind, std::vector<Term> operands);
  Term convert(Type to, Term a);
  Term bitcast(Type to, Term a);
  /// A guess at what must be added to `part` to give `whole`; null if nothing.
  Term rest_of_sum(Term whole, Term part);

 private:
  struct Hash {
    std::size_t operator()(Term node) const;
  };
  struct Same {
    bool operator()(Term a, Term b) const;
  };

  /// Folds it if its operands are constants, or if its range holds one value.
  Term make(Node node);
  Term operation(OpKind kind, std::vector<Term> operands, const ir::Interval& range);
  void tighten(Term term);
  Term as_extreme(Term condition, Term then, Term otherwise);

  Term stored(Width width, const Monomials& sum, const ir::Interval& range);
  Term ring(OpKind kind, Width width, Term a, Term b);
  Term shift_right(Term a, int count);
  Term divide(OpKind kind, Width width, Term a, Term b);
  Term bitwise(OpKind kind, Width width, Term a, Term b);
  Term extreme(OpKind kind, Term a, Term b);

  Term real_number(Type type, double value);
  Term exact_identity(OpKind kind, const std::vector<Term>& operands);
  Term finite_identity(OpKind kind, const std::vector<Term>& operands);
  Term regrouped(OpKind kind, const std::vector<Term>& operands);
  Term real_polynomial(Type type, Monomials sum);
  Term real_extreme(OpKind kind, Term a, Term b);

  std::vector<ir::OptIn> allowed_;
  std::deque<Node> nodes_;
  std::unordered_set<Term, Hash, Same> table_;
  std::vector<Term> small_numbers_;
  std::unordered_set<Term> strides_;
};

/// Whether two different terms are elements that could be one.
bool may_coincide(Term a, Term b);
/// What a node that is no leaf gives when its operands have these values.
Wide evaluate(const Node& node, const Wide* operands);
double real_value(Wide bits, Type type);
Wide real_bits(double value, Type type);

}  // namespace lw::checker::equiv
