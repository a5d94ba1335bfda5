#include "checker/row_lookup.h"

#include "checker/coverage.h"
#include "checker/flow.h"
#include "ir/access.h"
#include "ir/hint.h"
#include "ir/simplify.h"

namespace lw::checker {

using ir::Expr;

Expr row_exists(const ir::Site& site, const ir::Load& element) {
  if (!ir::has_parts(*element.buffer)) return ir::boolean(true);
  // The subscripts mention the very counters that are solved for, so others stand in for them.
  std::vector<Expr> row;
  ir::Substitution subscripts;
  for (std::size_t d = 0; d + 1 < element.index.size(); ++d) {
    subscripts.emplace_back(ir::make_counter("row"), element.index[d]);
    row.push_back(ir::var(subscripts.back().first));
  }
  std::vector<Access> lookups;
  for (Access use : accesses_to(site.root, element.buffer)) {
    use.index.pop_back();
    lookups.push_back(use);
    // Within the present iteration, loaded bounds and conditions around both do not matter.
    const auto shared = static_cast<std::ptrdiff_t>(shared_depth(use, {.path = site.path}));
    use.path.erase(use.path.begin(), use.path.begin() + shared);
    lookups.push_back(std::move(use));
  }
  return ir::simplify(ir::substitute(touched(lookups, row, false), subscripts));
}

Verdict prefetched_rows_exist(const Context& entry, const ir::Block& body) {
  Verdict verdict;
  ir::walk(body, [&](const ir::Stmt& stmt) {
    const auto* call = ir::as<ir::Call>(stmt);
    if (!verdict || call == nullptr || !ir::is_hint(*call->instruction)) return;
    const ir::Load& element = *call->arguments[0].as<ir::Load>();
    if (!ir::has_parts(*element.buffer)) return;
    const ir::Site site = ir::locate(body, stmt->id).value();
    verdict = holds(
        entry.inside(site.path), row_exists(site, element),
        {"bounds",
         "a prefetch would look up a row of '" + element.buffer->name + "' that may not exist",
         stmt->origin.where});
  });
  return verdict;
}

}  // namespace lw::checker
