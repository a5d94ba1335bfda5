// Values in terms of the state in which some code starts. Equal structures share one node.
#pragma once

#include <cstdint>
#include <deque>
#include <stdexcept>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "checker/value_range.h"

namespace lw::checker::unrolled {

/// Thrown where code cannot be followed, with the reason.
struct Stuck : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct TermNode;
using Term = const TermNode*;

/// A bit of `source`, or without one the constant `position`.
struct Bit {
  Term source = nullptr;
  int position = 0;

  bool operator==(const Bit&) const = default;
};

/// A term always has a value: signed arithmetic wraps, and what could trap is tracked apart.
struct TermNode {
  enum class Kind : std::uint8_t {
    Constant,
    Variable,
    Element,    ///< What `symbol` holds at the start, at the subscripts in `operands`.
    Operation,  ///< Never `And` or `Or`, which are selections.
    Sum,        ///< An index: `value` plus multiples of `operands`, which ascend by `id`.
  };
  Kind kind = Kind::Constant;
  ir::Type type = ir::Type::Index;
  ir::OpKind op = ir::OpKind::Neg;
  ir::Wide value = 0;  ///< A floating-point constant has the bits of its `double` here.
  ir::Sym symbol;
  std::vector<Term> operands;
  std::vector<ir::Wide> coefficients;

  std::size_t id = 0;  ///< In the order of creation.
  std::size_t depth = 1;
  std::size_t size = 1;    ///< Of the tree that it stands for, up to a large limit.
  bool is_defined = true;  ///< No part of it is `undefined`.
  ir::Interval range;
  mutable std::vector<Bit> bits;  ///< Filled on demand: see bits.h.

  bool is(ir::OpKind wanted) const { return kind == Kind::Operation && op == wanted; }
  bool is_constant() const { return kind == Kind::Constant; }
  bool is_element() const { return kind == Kind::Element; }
  bool equals(ir::Wide number) const {
    return is_constant() && !ir::is_float(type) && value == number;
  }
  double real() const;
};

/// Makes and owns terms. The context must outlive it.
class Terms {
 public:
  explicit Terms(const Context& context) : context_(context), ranges_(context, true) {}
  Terms(const Terms&) = delete;
  Terms& operator=(const Terms&) = delete;

  const Context& context() const { return context_; }

  /// Wrapped into the type.
  Term integer(ir::Type type, ir::Wide value);
  Term index(ir::Wide value) { return integer(ir::Type::Index, value); }
  Term boolean(bool value) { return integer(ir::Type::Bool, value ? 1 : 0); }
  Term real(ir::Type type, double value);
  Term variable(const ir::Sym& symbol);
  /// For a counter that the context does not know.
  Term variable(const ir::Sym& symbol, const ir::Interval& range);
  /// A value that equals no other and cannot be written down.
  Term undefined(ir::Type type);
  Term element(const ir::Sym& buffer, std::vector<Term> subscripts) {
    return bound(unbound_element(buffer, std::move(subscripts)));
  }
  Term unbound_element(const ir::Sym& buffer, std::vector<Term> subscripts);
  /// `operands` ascend by `id`, and no coefficient is zero.
  Term sum(std::vector<Term> operands, std::vector<ir::Wide> coefficients, ir::Wide offset);

  /// The operation as it stands.
  Term node(ir::OpKind op, ir::Type type, std::vector<Term> operands);
  /// An equal term in its simplest form.
  Term simplified(Term operation);
  Term apply(ir::OpKind op, ir::Type type, std::vector<Term> operands) {
    return simplified(node(op, type, std::move(operands)));
  }
  Term plus(Term a, Term b) { return apply(ir::OpKind::Add, a->type, {a, b}); }
  Term minus(Term a, Term b) { return apply(ir::OpKind::Sub, a->type, {a, b}); }
  Term times(Term a, Term b) { return apply(ir::OpKind::Mul, a->type, {a, b}); }
  Term cast(ir::Type type, Term a) {
    return a->type == type ? a : apply(ir::OpKind::Cast, type, {a});
  }
  Term select(Term condition, Term then, Term otherwise) {
    return apply(ir::OpKind::Select, then->type, {condition, then, otherwise});
  }
  Term negation(Term condition) { return apply(ir::OpKind::Not, ir::Type::Bool, {condition}); }

  /// From now on the index `part`, one operand of a sum, is `value`.
  void bind(Term part, Term value);
  Term bound(Term term) const;

 private:
  struct Structure {
    std::size_t operator()(Term term) const;
    bool operator()(Term a, Term b) const;
  };

  /// The node with this structure, and whether it is new.
  std::pair<TermNode*, bool> intern(TermNode node);

  const Context& context_;
  ValueRanges ranges_;
  std::deque<TermNode> nodes_;
  std::unordered_set<TermNode*, Structure, Structure> table_;
  std::unordered_map<Term, Term> simplified_;
  std::vector<std::pair<Term, Term>> bindings_;
};

inline int width(ir::Type type) { return 8 * ir::bytes(type); }

/// The range that an integer operation would have if its type were wide enough.
ir::Interval exact_range(ir::OpKind op, const std::vector<Term>& operands);

/// Whether the node itself, as C would evaluate it, could be undefined.
bool may_trap(Term term);

/// Visits each distinct part of `term` that is not in `seen`, operands first.
void walk(Term term, std::unordered_set<Term>& seen, const std::function<void(Term)>& visit);

/// The term as an expression, in which `named` gives some parts.
ir::Expr expression(Term term, std::unordered_map<Term, ir::Expr>& named);
ir::Expr expression(Term term);

}  // namespace lw::checker::unrolled
