#include "engine/equiv_directives.h"

#include <fmt/core.h>

#include <algorithm>

#include "checker/carried.h"
#include "checker/dependence.h"
#include "checker/openmp.h"
#include "checker/prepare.h"
#include "engine/loop_forms.h"
#include "ir/premises.h"
#include "ir/traverse.h"

namespace lw::engine {
namespace {

ir::Block loops_with_directives(const ir::Kernel& kernel) {
  ir::Block loops;
  ir::walk(kernel.body, [&](const ir::Stmt& stmt) {
    const auto* loop = ir::as<ir::For>(stmt);
    if (loop != nullptr && loop->pragma) loops.push_back(stmt);
  });
  return loops;
}

bool is_free_of_conflicts(const checker::Context& entry, const ir::Stmt& loop) {
  const ir::Kernel& kernel = entry.kernel();
  const checker::Context context = entry.inside(ir::locate(kernel.body, loop->id).value().path);
  const checker::Carried carried = checker::carried_by(context, loop);
  const auto has_clause = [&](const ir::Sym& buffer) {
    return checker::clause_reduction(kernel, loop, buffer).has_value();
  };
  return (carried.dependences.empty() && carried.temporaries.empty() &&
          std::ranges::all_of(carried.reductions, has_clause)) ||
         static_cast<bool>(checker::independent(context, loop));
}

}  // namespace

std::vector<ir::OptIn> opt_ins_of_directives(const ir::Kernel& kernel) {
  std::vector<ir::OptIn> needed;
  for (const ir::Permission& permission : ir::premises_of(kernel).permissions) {
    if (!ir::is_float(permission.buffer->type)) continue;
    needed.push_back(permission.is_atomic ? ir::OptIn::Nondeterministic : ir::OptIn::Reassociate);
  }
  return needed;
}

std::optional<Note> doubt_about_directives(const checker::equiv::Pair& pair,
                                           const std::vector<ir::OptIn>& allowed,
                                           checker::Solver& solver,
                                           const std::function<bool(const ir::Kernel&)>& guarded) {
  const ir::Block written = loops_with_directives(pair.second);
  if (written.empty()) return std::nullopt;
  for (const ir::OptIn opt_in : opt_ins_of_directives(pair.second)) {
    if (std::ranges::count(allowed, opt_in) > 0) continue;
    return Note{fmt::format("OpenMP lets '{}' combine floats in another order", pair.second.name),
                written[0]->origin.where};
  }
  // The comparison itself proves these.
  ir::Kernel second = pair.second;
  second.obligations.clear();
  const std::vector<checker::equiv::Placement> placements = pair.placements();
  for (const checker::equiv::Placement& placement : placements) {
    const auto doubt = [&](const SourceRange& where) {
      return Note{
          fmt::format("the iterations of an OpenMP loop of '{}' may conflict{}", pair.second.name,
                      placement == placements[0] ? "" : " when one array is passed twice"),
          where};
    };
    std::optional<ir::Kernel> kernel = placed(second, placement);
    if (!kernel) return doubt(written[0]->origin.where);
    try {
      kernel = checker::prepare(std::move(*kernel), solver);
    } catch (const Failure& failure) {
      if (failure.diagnostic.problem == Problem::Internal) throw;
      return doubt(failure.diagnostic.where);
    }
    for (const ir::Stmt& loop : loops_with_directives(*kernel)) {
      if (!is_free_of_conflicts(checker::Context(*kernel, solver), loop))
        return doubt(loop->origin.where);
    }
    if (!guarded(*kernel)) return doubt(written[0]->origin.where);
  }
  return std::nullopt;
}

}  // namespace lw::engine
