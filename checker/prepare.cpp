#include "checker/prepare.h"

#include "checker/dimensions.h"
#include "checker/guard.h"
#include "checker/local_vectors.h"
#include "checker/openmp.h"
#include "ir/access.h"
#include "ir/index_form.h"
#include "ir/interval.h"
#include "ir/print.h"
#include "ir/simplify.h"
#include "ir/traverse.h"
#include "ir/verify.h"
#include "support/diagnostic.h"

namespace lw::checker {
namespace {

using ir::Expr;

bool only_carries_obligations(const ir::Stmt& stmt) {
  const auto* branch = ir::as<ir::If>(stmt);
  return branch != nullptr && ir::constant(branch->condition) && branch->then.empty() &&
         branch->otherwise.empty();
}

/// Works outside in, so that each statement is settled under the final form of its loops.
class IndexPass {
 public:
  IndexPass(ir::Kernel& kernel, Solver& solver, bool only_limits = false)
      : kernel_(kernel), solver_(solver), only_limits_(only_limits) {}

  ir::Block convert(const ir::Block& block) {
    ir::Block result;
    for (const ir::Stmt& original : block) {
      meet_obligations(original);
      if (only_carries_obligations(original)) continue;
      const ir::Stmt stmt =
          ir::map_expressions(original, [&](const Expr& expr) { return convert(expr, original); });
      const auto* branch = ir::as<ir::If>(stmt);
      result.push_back(ir::map_blocks(stmt, [&](const ir::Block& inner) {
        path_.push_back({stmt, branch != nullptr && &inner == &branch->otherwise});
        ir::Block converted = convert(inner);
        path_.pop_back();
        return converted;
      }));
    }
    return result;
  }

 private:
  Expr convert(const Expr& expr, const ir::Stmt& stmt) {
    return ir::simplify(ir::with_index_arithmetic(expr, [&](const Expr& exact, ir::Type type) {
      std::vector<Expr> needed;
      if (type != ir::Type::I64)
        needed.push_back(exact >= static_cast<std::int64_t>(ir::lowest(type)));
      if (ir::bytes(type) < 8)
        needed.push_back(exact <= static_cast<std::int64_t>(ir::highest(type)));
      if (ir::bytes(type) == 8 && !ir::interval(exact).fits(ir::Type::I64))
        needed.push_back(exact <= kLargestWideIndex);
      if (type == ir::Type::I64) needed.push_back(exact >= -kLargestWideIndex);
      return ensure(ir::all_of(needed), stmt);
    }));
  }

  void meet_obligations(const ir::Stmt& stmt) {
    for (const ir::Obligation& obligation : kernel_.obligations) {
      if (obligation.before != stmt->id || ensure(convert(obligation.condition, stmt), stmt))
        continue;
      if (!needed_) fail(Problem::Unsupported, obligation.otherwise, stmt->origin.where);
      throw Failure(
          {.problem = Problem::Unsupported,
           .message = "cannot write a fallback without the intrinsics: " + obligation.otherwise,
           .where = stmt->origin.where,
           .help = "declare what rules that out: k:assume(\"" + ir::to_string(needed_) + "\")"});
    }
  }

  bool ensure(const Expr& condition, const ir::Stmt& stmt) {
    const auto guards = guards_for(Context(kernel_, solver_), path_, condition);
    needed_ = guards && only_limits_ && !are_limits(*guards) ? ir::all_of(*guards) : Expr();
    if (needed_) return false;
    if (guards) add_guards(kernel_, solver_, *guards, stmt->origin.where);
    return guards.has_value();
  }

  bool are_limits(const std::vector<Expr>& guards) const {
    std::vector<Expr> violation = {ir::negation(ir::all_of(guards))};
    for (const ir::Sym& parameter : kernel_.parameters) {
      if (parameter->role != ir::Role::Parameter || !ir::is_integer(parameter->type)) continue;
      const Expr value = ir::cast(ir::Type::Index, ir::var(parameter));
      violation.insert(violation.end(), {value >= -kOrdinarySize, value <= kOrdinarySize});
    }
    return guards.empty() ||
           solver_.solve(Context(kernel_, solver_).facts_and(violation)).satisfiable ==
               Satisfiable::No;
  }

  static constexpr std::int64_t kOrdinarySize = 1 << 15;
  /// Leaves room for a guard to add a little without overflowing.
  static constexpr std::int64_t kLargestWideIndex = std::int64_t{1} << 62;

  ir::Kernel& kernel_;
  Solver& solver_;
  bool only_limits_;
  ir::Path path_;
  Expr needed_;  ///< The guards that `ensure` has just turned down.
};

}  // namespace

void require_consistent_facts(const ir::Kernel& kernel, Solver& solver) {
  std::vector<Expr> so_far;
  for (const ir::Fact& fact : kernel.declared) {
    so_far.push_back(fact.condition);
    if (solver.solve(so_far).satisfiable != Satisfiable::No) continue;
    fail(Problem::BadInput,
         "the fact '" + ir::to_string(fact.condition) +
             (so_far.size() == 1 ? "' can never hold" : "' contradicts those declared before it"),
         fact.where);
  }
}

ir::Kernel prepare(ir::Kernel kernel, Solver& solver, Effort effort) {
  require_consistent_facts(kernel, solver);
  kernel.body = IndexPass(kernel, solver).convert(kernel.body);
  kernel.obligations.clear();
  for (const ir::Sym& parameter : std::vector(kernel.parameters)) {
    if (parameter->role == ir::Role::Array && parameter->written_rank == 1 &&
        !ir::has_parts(*parameter))
      recover_dimensions(kernel, solver, parameter, effort);
  }
  prepare_local_vectors(kernel, solver);
  ir::verify(kernel.body, kernel.parameters);
  if (effort == Effort::Full) require_sound_directives(Context(kernel, solver));
  return kernel;
}

ir::Kernel prepare_as_written(ir::Kernel kernel, Solver& solver) {
  kernel.body = IndexPass(kernel, solver, true).convert(kernel.body);
  kernel.obligations.clear();
  return kernel;
}

}  // namespace lw::checker
