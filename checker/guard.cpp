#include "checker/guard.h"

#include "checker/bounds.h"
#include "checker/solver.h"
#include "ir/polynomial.h"
#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::checker {
namespace {

using ir::Expr;
using ir::OpKind;

/// A guard must be able to pass with every parameter that it mentions at least this large.
constexpr std::int64_t kOrdinarySize = 16;

/// `slack >= 0`, with the negative terms on the other side.
Expr as_comparison(const Expr& slack) {
  const ir::Polynomial whole(slack);
  ir::Polynomial small(ir::Term{std::max<std::int64_t>(-whole.offset(), 0), {}});
  for (const ir::Term& term : whole.terms()) {
    if (term.coefficient < 0) small = small - ir::Polynomial(term);
  }
  return ir::simplify((whole + small).expr() >= small.expr());
}

/// Null if there is no sufficient condition on the parameters.
Expr sufficient(const Context& entry, const ir::Path& path, const Expr& condition) {
  if (ir::is_invariant(condition) && !ir::can_trap(condition)) return condition;
  const auto* comparison = condition.as<ir::Op>();
  if (comparison == nullptr || comparison->kind < OpKind::Lt || comparison->kind > OpKind::Ge)
    return {};
  if (comparison->operands[0].type() != ir::Type::Index) return {};
  const OpKind kind = comparison->kind;
  const Expr rise = comparison->operands[1] - comparison->operands[0];
  const Expr slack = (kind == OpKind::Lt || kind == OpKind::Le ? rise : 0 - rise) -
                     (kind == OpKind::Lt || kind == OpKind::Gt ? 1 : 0);
  const Expr least = bounds_over(entry, path, ir::simplify(slack)).low;
  return least ? as_comparison(least) : Expr();
}

bool passes_ordinarily(const Context& entry, const ir::Path& path, const Expr& guard) {
  std::vector<Expr> conditions = {guard};
  for (const ir::Sym& parameter : entry.kernel().parameters) {
    if (!ir::is_integer(parameter->type) || !ir::mentions(guard, parameter)) continue;
    conditions.push_back(ir::cast(ir::Type::Index, ir::var(parameter)) >= kOrdinarySize);
  }
  return entry.solver().estimate(entry.inside(path).facts_and(conditions)).satisfiable ==
         Satisfiable::Yes;
}

}  // namespace

std::optional<std::vector<Expr>> guards_for(const Context& entry, const ir::Path& path,
                                            const Expr& condition, Effort effort) {
  const Context inside = entry.inside(path);
  std::vector<Expr> guards;
  for (const Expr& part : ir::conjuncts(ir::simplify(condition))) {
    const std::vector<Expr> failure = inside.facts_and({ir::negation(part)});
    Solver& solver = entry.solver();
    const Answer answer = effort == Effort::Full ? solver.solve(failure) : solver.estimate(failure);
    if (answer.satisfiable == Satisfiable::No) continue;
    const Expr guard = sufficient(entry, path, part);
    if (!guard || !passes_ordinarily(entry, path, guard)) return std::nullopt;
    guards.push_back(guard);
  }
  return guards;
}

void add_guards(ir::Kernel& kernel, Solver& solver, const std::vector<Expr>& guards,
                const SourceRange& where) {
  for (const Expr& guard : guards) {
    if (!Context(kernel, solver).surely(guard)) kernel.guarded.push_back({guard, where});
  }
}

}  // namespace lw::checker
