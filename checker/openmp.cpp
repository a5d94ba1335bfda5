#include "checker/openmp.h"

#include <algorithm>

#include "checker/carried.h"
#include "checker/dependence.h"
#include "ir/premises.h"

namespace lw::checker {
namespace {

const ir::Permission* reduction_clause(const ir::Kernel& kernel, const ir::Sym& buffer,
                                       const ir::Block& block) {
  for (const ir::Permission& permission : ir::premises_of(kernel).permissions) {
    bool covers_all = !permission.is_atomic && permission.covers(*buffer, permission.where);
    if (!covers_all) continue;
    ir::walk(block, [&](const ir::Stmt& stmt) {
      if (ir::blocks(stmt).empty() && std::ranges::count(ir::written_buffers({stmt}), buffer) > 0)
        covers_all = covers_all && permission.covers(*buffer, stmt->origin.where);
    });
    if (covers_all) return &permission;
  }
  return nullptr;
}

void require_sound(const Context& entry, const ir::Stmt& stmt) {
  const Context context = entry.inside(ir::locate(entry.kernel().body, stmt->id).value().path);
  const Carried carried = carried_by(context, stmt);
  const auto has_clause = [&](const ir::Sym& buffer) {
    return clause_reduction(context.kernel(), stmt, buffer).has_value();
  };
  if (carried.dependences.empty() && carried.temporaries.empty() &&
      std::ranges::all_of(carried.reductions, has_clause)) {
    return;
  }
  if (const Verdict verdict = independent(context, stmt); !verdict) {
    throw Failure({.problem = Problem::Unsupported,
                   .message = "cannot read an OpenMP loop that is not proved free of races",
                   .where = stmt->origin.where,
                   .notes = {verdict.note}});
  }
}

}  // namespace

bool clause_permits_regrouping(const ir::Kernel& kernel, const ir::Sym& buffer,
                               const ir::Block& block) {
  return reduction_clause(kernel, buffer, block) != nullptr;
}

bool was_atomic(const ir::Kernel& kernel, const ir::Assign& assign, const SourceRange& where) {
  return std::ranges::any_of(ir::premises_of(kernel).permissions, [&](const ir::Permission& each) {
    return each.is_atomic && each.covers(*assign.buffer, where);
  });
}

std::optional<ir::OpKind> clause_reduction(const ir::Kernel& kernel, const ir::Stmt& loop,
                                           const ir::Sym& buffer) {
  const ir::Permission* clause = reduction_clause(kernel, buffer, {loop});
  if (clause == nullptr || buffer->rank() > 0 || buffer->memory) return std::nullopt;
  std::optional<ir::OpKind> combiner = reduction_over(loop, buffer);
  if (combiner == ir::OpKind::Fmin) combiner = ir::OpKind::Min;
  if (combiner == ir::OpKind::Fmax) combiner = ir::OpKind::Max;
  return combiner == clause->combiner ? combiner : std::nullopt;
}

void require_sound_directives(const Context& entry) {
  ir::walk(entry.kernel().body, [&](const ir::Stmt& stmt) {
    const auto* loop = ir::as<ir::For>(stmt);
    if (loop != nullptr && loop->pragma && loop->pragma->has_threads) require_sound(entry, stmt);
  });
}

}  // namespace lw::checker
