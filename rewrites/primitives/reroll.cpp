#include <fmt/core.h>

#include <algorithm>

#include "checker/guard.h"
#include "checker/unrolled/same_effect.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rolling/proposals.h"
#include "rewrites/run.h"

namespace lw::rewrites {
namespace {

using namespace checker::unrolled;

/// Guards that rows such as `c + ldc` and `c + 2 * ldc` do not overlap where the run needs that.
void guard_strides(Rewrite& rw, const Run& run) {
  const checker::Context context = rw.context(run.start);
  const Known known = known_at(rw.entry(), run.start);
  std::vector<ir::Expr> guards;
  Terms terms(context);
  Evaluation evaluation(terms, known);
  evaluation.assume_long_strides(guards);
  evaluation.run(run.statements);
  const auto is_impossible = [&](const ir::Expr& e) { return context.surely(ir::negation(e)); };
  if (guards.empty() || std::ranges::any_of(guards, is_impossible)) return;
  std::ranges::sort(guards, std::greater(),
                    [](const ir::Expr& guard) { return ir::constant(ir::children(guard)[1]); });
  rw.declare([&](ir::Kernel& kernel) {
    checker::add_guards(kernel, context.solver(), guards, run.statements[0]->origin.where);
  });
}

/// Without the tables: the arrays of several different constants.
Known without_tables(Known known) {
  std::erase_if(known, [](const auto& local) {
    const ir::Expr& first = local.second.empty() ? ir::Expr() : local.second.begin()->second;
    return std::ranges::any_of(local.second, [&](const auto& element) {
      return !ir::reads_memory(element.second) && !ir::same(element.second, first);
    });
  });
  return known;
}

/// The shortest replacement that is proved and shorter than `limit`.
std::optional<ir::Block> shortened(Rewrite& rw, const Run& run, const Known& known,
                                   const Live& live, std::size_t limit) {
  const checker::Context context = rw.context(run.start);
  Terms terms(context);
  Evaluation old(terms, known);
  old.run(run.statements);
  for (const ir::Block& block :
       rolling::proposals(rw, run.start, run.statements, run.later(), old, live)) {
    Evaluation next(terms, known);
    if (rolling::length(block) < limit && is_in_scope(block, run.start) &&
        has_same_effect(old, next, block, live))
      return block;
  }
  return std::nullopt;
}

List reroll(Rewrite& rw, const Arguments& args) {
  rw.intend("reroll " + quoted(rw.site(args["statement"]).stmt()));
  const auto current_run = [&] { return run_between(rw, args["statement"], args["through"]); };
  Run run = current_run();
  std::optional<ir::Block> best;
  try {
    const Live live = live_at(run.end());
    Known known = known_at(rw.entry(), run.start);
    try {
      best = shortened(rw, run, known, live, rolling::length(run.statements));
    } catch (const Stuck&) {
      guard_strides(rw, run);
      run = current_run();
      known = known_at(rw.entry(), run.start);
      best = shortened(rw, run, known, live_at(run.end()), rolling::length(run.statements));
    }
    if (const Known fewer = without_tables(known); fewer.size() < known.size()) {
      const std::size_t limit = rolling::length(best.value_or(run.statements));
      if (auto other = shortened(rw, run, fewer, live_at(run.end()), limit)) best = other;
    }
  } catch (const Stuck& stuck) {
    if (!best) rw.unsupported(stuck.what(), run.statements[0]);
  }
  if (!best) rw.unsupported("no shorter code was found that does the same", run.statements[0]);
  rw.replace(run.start, *best, run.statements.size());
  List made;
  for (const ir::Stmt& stmt : *best) made.push_back(handle(stmt));
  return {{std::move(made)}};
}

}  // namespace

Primitive reroll_primitive() {
  return Primitive{"reroll", reroll,
                   "Replace statements whose loops have constant trip counts by shorter ones with "
                   "the same effect: repetition becomes loops, temporaries go, and so does what "
                   "nothing reads. Both versions are evaluated symbolically and compared."}
      .param("statement", Kind::Statement, "the first")
      .option("through", Kind::Statement, "the last, in the same block")
      .returns("a list of the statements that they became");
}

}  // namespace lw::rewrites
