#include "checker/carried.h"

#include <algorithm>

#include "checker/reduction.h"
#include "checker/solver.h"
#include "checker/update.h"
#include "ir/scalar_flow.h"

namespace lw::checker {
namespace {

using ir::Expr;

/// A buffer that needs more is taken to carry a dependence.
constexpr std::size_t kMostQuestions = 1024;

/// Whether both have the counter, and nothing else, as one of their subscripts.
bool share_the_counter(const Access& a, const Access& b, const ir::Sym& counter) {
  for (std::size_t d = 0; d < a.index.size(); ++d) {
    const auto* subscript = a.index[d].as<ir::Var>();
    if (subscript != nullptr && subscript->symbol == counter && ir::same(a.index[d], b.index[d]))
      return true;
  }
  return false;
}

bool may_conflict(const Context& context, const ir::Sym& counter, const std::vector<Access>& shared,
                  const BufferTest& changes) {
  std::size_t questions = 0;
  for (const Access& first : shared) {
    for (const Access& second : shared) {
      if ((!first.is_write && !second.is_write) || share_the_counter(first, second, counter))
        continue;
      if (first.index.empty() || ++questions > kMostQuestions) return true;
      const Instance a(first, changes);
      const Instance b(second, changes);
      std::vector<Expr> conflict = same_element(a, b);
      conflict.insert(conflict.end(), a.conditions().begin(), a.conditions().end());
      conflict.insert(conflict.end(), b.conditions().begin(), b.conditions().end());
      conflict.push_back(a[counter] < b[counter]);
      if (context.solver().estimate(context.facts_and(conflict)).satisfiable != Satisfiable::No)
        return true;
    }
  }
  return false;
}

}  // namespace

std::optional<ir::OpKind> reduction_over(const ir::Stmt& loop, const ir::Sym& buffer) {
  const ir::Block plain = ir::transform_stmts({loop}, [&](const ir::Stmt& stmt) {
    if (const auto* assign = ir::as<ir::Assign>(stmt); assign && assign->buffer == buffer)
      return ir::with_node(stmt, ir::Assign{buffer, assign->index, with_extreme(assign->value)});
    const std::optional<ir::Assign> update = as_extreme_update(stmt);
    return update && update->buffer == buffer ? ir::with_node(stmt, *update) : stmt;
  });
  std::optional<ir::OpKind> common;
  for (const Access& access : accesses_to(plain, buffer)) {
    const std::optional<ir::OpKind> own = reduction_operator(access);
    if (!own || (common && common != own)) return std::nullopt;
    common = own;
  }
  return common;
}

Carried carried_by(const Context& context, const ir::Stmt& loop) {
  const ir::For& head = *ir::as<ir::For>(loop);
  const std::vector<ir::Sym> written = ir::written_buffers({loop});
  const auto changes = [&](const ir::Sym& buffer) {
    return std::ranges::count(written, buffer) > 0;
  };
  const std::vector<Access> all = accesses({loop});
  Carried carried;
  for (const ir::Sym& buffer : written) {
    std::vector<Access> shared;
    std::ranges::copy_if(all, std::back_inserter(shared), [&](const Access& access) {
      return access.buffer == buffer && access.private_depth == 0;
    });
    if (!may_conflict(context, head.counter, shared, changes)) continue;
    (ir::is_set_before_use(head.body, buffer) ? carried.temporaries
     : reduction_over(loop, buffer)           ? carried.reductions
                                              : carried.dependences)
        .push_back(buffer);
  }
  return carried;
}

}  // namespace lw::checker
