#include "checker/local_vectors.h"

#include <algorithm>

#include "checker/coverage.h"
#include "checker/dimensions.h"
#include "ir/access.h"
#include "ir/traverse.h"

namespace lw::checker {
namespace {

/// `flat`, the loop that fills a vector, as loops over each dimension of `vector`.
ir::Stmt filling(const ir::Stmt& flat, const ir::Sym& vector) {
  const ir::Stmt& store = ir::as<ir::For>(flat)->body.front();
  std::vector<ir::Sym> counters;
  std::vector<ir::Expr> index;
  for (std::size_t d = 0; d < vector->rank(); ++d) {
    counters.push_back(ir::make_counter(vector->name + "_" + std::to_string(d)));
    index.push_back(ir::var(counters.back()));
  }
  ir::Stmt nest = ir::with_node(store, ir::Assign{vector, index, ir::as<ir::Assign>(store)->value});
  for (std::size_t d = vector->rank(); d-- > 0;) {
    nest = ir::make_stmt(flat->id + static_cast<ir::StmtId>(d), flat->origin,
                         ir::For{counters[d], 0, vector->shape[d], {nest}});
  }
  return nest;
}

void prepare_vector(ir::Kernel& kernel, Solver& solver, ir::StmtId declaration) {
  const ir::Site site = ir::locate(kernel.body, declaration).value();
  const ir::Stmt fill = site.after().front();
  kernel.body = ir::splice(site, 2, {site.stmt()});
  const ir::Sym vector =
      recover_local_dimensions(kernel, solver, ir::as<ir::Alloc>(site.stmt())->buffer);

  const Context entry(kernel, solver);
  const std::vector<Access> uses = accesses_to(kernel.body, vector);
  if (std::ranges::all_of(uses, [&](const Access& use) {
        return use.is_write || initialised(entry, use, uses, {});
      })) {
    return;
  }
  const ir::Site shaped = ir::locate(kernel.body, declaration).value();
  kernel.body = ir::splice(shaped, 1, {shaped.stmt(), filling(fill, vector)});
}

}  // namespace

void prepare_local_vectors(ir::Kernel& kernel, Solver& solver) {
  std::vector<ir::StmtId> declarations;
  ir::walk(kernel.body, [&](const ir::Stmt& stmt) {
    const auto* alloc = ir::as<ir::Alloc>(stmt);
    if (alloc != nullptr && alloc->buffer->access && alloc->buffer->access->is_vector)
      declarations.push_back(stmt->id);
  });
  for (const ir::StmtId id : declarations) prepare_vector(kernel, solver, id);
}

}  // namespace lw::checker
