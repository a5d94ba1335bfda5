#include "checker/in_place.h"

#include <algorithm>

#include "checker/flow.h"
#include "checker/solver.h"
#include "ir/unit.h"

namespace lw::checker {
namespace {

using ir::Expr;

/// Each costs a question, and "no" only sends such calls to the original code.
constexpr std::size_t kMostPairs = 4096;

/// Whether equal subscripts, and only those, give equal offsets.
bool are_laid_out_alike(const ir::Symbol& a, const ir::Symbol& b) {
  if (a.type != b.type || a.rank() != b.rank() || a.rank() == 0) return false;
  if (a.rows_may_overlap || b.rows_may_overlap) return false;
  return ir::same(std::vector(a.shape.begin() + 1, a.shape.end()),
                  std::vector(b.shape.begin() + 1, b.shape.end()));
}

/// C reads a loop's bound again after each iteration, an instruction may take its operands in any
/// order, and an asynchronous unit may read them late. The accesses show none of this.
bool hides_order(const ir::Block& block, const ir::Sym& input, const ir::Sym& output) {
  const ir::Unit* unit = ir::unit_in(block);
  bool found = unit != nullptr && unit->asynchronous;
  ir::walk(block, [&](const ir::Stmt& stmt) {
    const auto uses = [&](const ir::Sym& array) {
      return std::ranges::any_of(ir::expressions(stmt),
                                 [&](const Expr& expr) { return ir::mentions(expr, array); });
    };
    found = found || (ir::as<ir::For>(stmt) != nullptr && uses(input)) ||
            (ir::as<ir::Call>(stmt) != nullptr && uses(input) && uses(output));
  });
  return found;
}

/// The iterations of a parallel loop run in any order.
Expr may_run_before(const Instance& a, const Instance& b) {
  std::vector<Expr> ways = {runs_before(a, b)};
  for (std::size_t depth = 0; depth < shared_depth(a.access(), b.access()); ++depth) {
    const auto* loop = ir::as<ir::For>(a.access().path[depth].owner);
    if (loop != nullptr && (loop->level != ir::Level::Serial || loop->pragma))
      ways.push_back(ir::ne(a[loop->counter], b[loop->counter]));
  }
  return ir::any_of(ways);
}

}  // namespace

bool works_in_place(const Context& context, const ir::Block& block, const ir::Sym& input,
                    const ir::Sym& output) {
  if (!are_laid_out_alike(*input, *output) || hides_order(block, input, output)) return false;
  const Flow flow(context, block);
  const std::vector<Access> reads = flow.reads_of(input);
  const std::vector<Access> writes = flow.writes_of(output);
  if (flow.changes(input) || reads.size() * writes.size() > kMostPairs) return false;
  for (const Access& write : writes) {
    const Instance first = flow.instance(write);
    for (const Access& read : reads) {
      const Instance second = flow.instance(read);
      std::vector<Expr> meet = same_element(first, second);
      meet.push_back(may_run_before(first, second));
      const Answer answer =
          context.solver().estimate(context.facts_and(all_run({&first, &second}, meet)));
      if (answer.satisfiable != Satisfiable::No) return false;
    }
  }
  return true;
}

}  // namespace lw::checker
