#include "checker/equivalence.h"

#include <fmt/core.h>

#include <algorithm>

#include "checker/ledger.h"
#include "checker/modular.h"
#include "checker/reduction.h"
#include "checker/solver.h"
#include "ir/index_form.h"
#include "ir/print.h"
#include "ir/simplify.h"

namespace lw::checker {
namespace {

using ir::Expr;
using ir::OpKind;

Expr unfused(const std::vector<Expr>& operands) {
  if (const ir::Op* negated = ir::as_op(operands[0], OpKind::Neg))
    return operands[2] - negated->operands[0] * operands[1];
  if (const ir::Op* negated = ir::as_op(operands[2], OpKind::Neg))
    return operands[0] * operands[1] - negated->operands[0];
  return operands[0] * operands[1] + operands[2];
}

/// The operation in `expr`'s own type, where `expr` does it in another and converts back.
Expr unwrapped(const Expr& expr, const Expr& inner) {
  const ir::Type type = expr.type();
  const auto* operation = inner.as<ir::Op>();
  if (operation == nullptr || operation->kind > OpKind::Abs || !is_c_integer(type) ||
      !is_c_integer(inner.type()) || ir::bytes(inner.type()) < ir::bytes(type))
    return {};
  const bool keeps_values = ir::lowest(inner.type()) <= ir::lowest(type) &&
                            ir::highest(inner.type()) >= ir::highest(type);
  if (!keeps_values && !is_modular(operation->kind)) return {};
  std::vector<Expr> operands = operation->operands;
  const bool is_shift = operation->kind == OpKind::Shl || operation->kind == OpKind::Shr;
  for (std::size_t i = 0; i < (is_shift ? 1 : operands.size()); ++i) {
    const ir::Op* conversion = ir::as_op(operands[i], OpKind::Cast);
    if (conversion == nullptr || conversion->operands[0].type() != type) return {};
    operands[i] = Expr(conversion->operands[0]);
  }
  return ir::op(operation->kind, std::move(operands));
}

class Comparison {
 public:
  explicit Comparison(bool may_fuse) : may_fuse_(may_fuse) {}

  bool equal(const Context& context, const ir::Block& old, const ir::Block& next) const {
    return std::ranges::equal(
        old, next, [&](const ir::Stmt& a, const ir::Stmt& b) { return equal(context, a, b); });
  }

 private:
  bool equal(const Context& context, const ir::Stmt& old, const ir::Stmt& next) const {
    if (old->node.index() != next->node.index()) return false;
    if (const auto* a = ir::as<ir::For>(old)) {
      const ir::For& b = *ir::as<ir::For>(next);
      const bool adds_a_trap = ir::can_trap(b.lower) && !ir::same(a->lower, b.lower);
      if (ir::reads_memory(a->lower) || adds_a_trap ||
          !equal(context, a->upper - a->lower, b.upper - b.lower))
        return false;
      const Expr counterpart = ir::var(a->counter) - a->lower + b.lower;
      return equal(context.inside(ir::Enclosure{old}), a->body,
                   ir::substitute(b.body, {{b.counter, counterpart}}));
    }
    if (ir::as<ir::Assign>(old) == nullptr && ir::as<ir::If>(old) == nullptr) return false;
    if (!equal(context, ir::expressions(old), ir::expressions(next))) return false;
    const auto* a = ir::as<ir::If>(old);
    const auto* b = ir::as<ir::If>(next);
    return a == nullptr ||
           (equal(context.inside(ir::Enclosure{old, false}), a->then, b->then) &&
            equal(context.inside(ir::Enclosure{old, true}), a->otherwise, b->otherwise));
  }

  bool equal(const Context& context, const std::vector<Expr>& old,
             const std::vector<Expr>& next) const {
    return std::ranges::equal(old, next,
                              [&](const Expr& a, const Expr& b) { return equal(context, a, b); });
  }

  bool equal(const Context& context, const Expr& old, const Expr& next) const {
    if (old.type() != next.type()) return false;
    if (ir::same(old, next)) return true;
    if (old.type() == ir::Type::Index || old.type() == ir::Type::Bool) {
      const auto plain = [](const Expr& expr) {
        return ir::simplify(expr.type() == ir::Type::Bool ? ir::with_index_arithmetic(expr) : expr);
      };
      if (equal_by_proof(context, plain(old), plain(next))) return true;
    }
    if (const Expr a = congruent_index(old)) {
      const Expr b = congruent_index(next);
      // Taking two converted variables apart would lead back here.
      const bool are_leaves = ir::children(old).empty() && ir::children(next).empty();
      if (b && (are_leaves ? equal_by_proof(context, a, b) : equal(context, a, b))) return true;
    }
    if (const auto* a = old.as<ir::Load>()) {
      const auto* b = next.as<ir::Load>();
      return b != nullptr && a->buffer == b->buffer && equal(context, a->index, b->index);
    }
    const auto* a = old.as<ir::Op>();
    const auto* b = next.as<ir::Op>();
    if (a == nullptr || b == nullptr) return false;
    if (a->kind == b->kind) {
      if (equal(context, a->operands, b->operands)) return true;
      std::vector<Expr> swapped = b->operands;
      if (!is_commutative(a->kind, old.type())) return false;
      std::swap(swapped[0], swapped[1]);
      return equal(context, a->operands, swapped);
    }
    const Expr plain = may_fuse_ || b->kind != OpKind::Fma ? plain_form(next) : Expr();
    return plain && equal(context, old, plain);
  }

  static bool equal_by_proof(const Context& context, const Expr& old, const Expr& next) {
    if (ir::same(old, next)) return true;
    if (ir::can_trap(old) || ir::can_trap(next)) return false;
    const Expr differs = old.type() == ir::Type::Index
                             ? ir::simplify(ir::ne(old, next))
                             : ir::any_of({ir::all_of({old, ir::negation(next)}),
                                           ir::all_of({next, ir::negation(old)})});
    return ir::constant(differs) == 0 ||
           context.solver().solve(context.facts_and({differs})).satisfiable == Satisfiable::No;
  }

  bool may_fuse_;
};

}  // namespace

bool is_commutative(OpKind kind, ir::Type type) {
  switch (kind) {
    case OpKind::Add:
    case OpKind::Mul:
    case OpKind::Fma:
    case OpKind::BitAnd:
    case OpKind::BitOr:
    case OpKind::BitXor:
    case OpKind::Eq:
    case OpKind::Ne: return true;
    // On floats, the first operand wins against NaN and against the other zero.
    case OpKind::Min:
    case OpKind::Max: return !ir::is_float(type);
    default: return false;
  }
}

Expr plain_form(const Expr& replacement) {
  if (const ir::Op* fused = ir::as_op(replacement, OpKind::Fma)) return unfused(fused->operands);
  if (const ir::Op* larger = ir::as_op(replacement, OpKind::Max)) {
    Expr magnitude = ir::op(OpKind::Abs, {larger->operands[0]});
    return ir::same(wrapping(magnitude), replacement) ? magnitude : Expr();
  }
  const ir::Op* conversion = ir::as_op(replacement, OpKind::Cast);
  return conversion != nullptr ? unwrapped(replacement, conversion->operands[0]) : Expr();
}

Verdict equivalent(const Context& context, const ir::Block& original,
                   const ir::Block& replacement) {
  if (Comparison(context.kernel().allows(ir::OptIn::Contract))
          .equal(context, original, replacement)) {
    Ledger::note_ruled_out("mismatch", "the new code would compute something else");
    return {};
  }
  const SourceRange& where = (original.empty() ? replacement : original).front()->origin.where;
  if (Comparison(true).equal(context, original, replacement)) {
    return refuted({"rounding", "a multiply and an add would be fused", where},
                   "k:allow(\"contract\") permits this, and may change the result");
  }
  Verdict verdict = refuted({"mismatch", "the two do not compute the same", where});
  ir::walk(replacement,
           [&](const ir::Stmt& stmt) { verdict.note.details.push_back(ir::headline(stmt)); });
  return verdict;
}

}  // namespace lw::checker
