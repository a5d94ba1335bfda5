#include <fmt/core.h>

#include <algorithm>

#include "checker/flow.h"
#include "ir/verify.h"
#include "rewrites/primitives/all.h"
#include "rewrites/prune.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

using ir::Expr;

List reuse(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["local"]);
  const ir::Site later = rw.site(args["other"]);
  const ir::Sym& kept = ir::as<ir::Alloc>(site.stmt())->buffer;
  const ir::Sym& guest = ir::as<ir::Alloc>(later.stmt())->buffer;
  rw.intend(fmt::format("reuse '{}' for '{}'", kept->name, guest->name));
  if (std::ranges::count(ir::locals_in_scope(later), kept) == 0)
    rw.unsupported(fmt::format("'{}' is not in scope here", kept->name), later.stmt());
  if (kept->type != guest->type || kept->rank() != guest->rank() || kept->memory != guest->memory)
    rw.unsupported("they differ in type, rank or memory", later.stmt());
  for (std::size_t d = 0; d < kept->rank(); ++d) {
    rw.require(checker::holds(
        rw.context(later), guest->shape[d] <= kept->shape[d],
        {"bounds", fmt::format("it is larger than '{}'", kept->name), later.stmt()->origin.where}));
  }

  const ir::Block scope = ir::concat({site.stmt()}, site.after());
  const auto collide = [](const checker::Instance& write, const checker::Instance& read) {
    if (write.access().buffer == read.access().buffer) return ir::boolean(false);
    std::vector<Expr> equal;
    std::ranges::transform(write.index(), read.index(), std::back_inserter(equal), ir::eq);
    return ir::all_of(equal);
  };
  rw.require(checker::Flow(rw.context(site), scope).keeps_values({kept, guest}, collide));

  // A new symbol, so that the declaration is printed again: the source's may be `const`.
  const ir::Sym shared = ir::make_symbol(*kept);
  ir::Block result = pruned(scope, [&](const ir::Stmt& stmt) { return stmt == later.stmt(); });
  for (const ir::Sym& old : {kept, guest})
    result =
        ir::redirect(result, old, shared, [](const std::vector<Expr>& index) { return index; });
  rw.replace(site, result, scope.size());
  rw.merge(later.stmt(), site.stmt());
  return {};
}

}  // namespace

Primitive reuse_primitive() {
  return Primitive{"reuse", reuse,
                   "Keep one local in another's storage, where neither overwrites a value that the "
                   "other still needs."}
      .param("local", Kind::Local, "the one that stays")
      .param("other", Kind::Local,
             "declared in its scope, of its type and rank, and no larger; the handle goes to the "
             "first");
}

}  // namespace lw::rewrites
