#include <algorithm>

#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"
#include "rewrites/storage.h"

namespace lw::rewrites {
namespace {

List expand(Rewrite& rw, const Arguments& args) {
  const ir::Site declaration = rw.site(args["local"]);
  const ir::Stmt& alloc = declaration.stmt();
  rw.intend("expand " + quoted(alloc));
  const auto around = std::find_if(
      declaration.path.rbegin(), declaration.path.rend(),
      [](const ir::Enclosure& enclosure) { return ir::as<ir::For>(enclosure.owner) != nullptr; });
  if (around == declaration.path.rend()) rw.unsupported("it is declared in no loop", alloc);
  const ir::Site site = rw.site(handle(around->owner));
  const ir::For& loop = *ir::as<ir::For>(site.stmt());

  const ir::Sym& old = ir::as<ir::Alloc>(alloc)->buffer;
  ir::Symbol symbol = *old;
  symbol.shape.insert(symbol.shape.begin(), extent_for(rw, site, loop.upper - loop.lower));
  const ir::Sym expanded = ir::make_symbol(std::move(symbol));

  // Each iteration has a row of its own, as it had a buffer of its own.
  const ir::Stmt emptied =
      ir::locate(ir::splice(declaration, 1, {}), site.stmt()->id).value().stmt();
  rw.replace(site, ir::redirect({alloc, emptied}, old, expanded, [&](std::vector<ir::Expr> index) {
               index.insert(index.begin(), ir::var(loop.counter) - loop.lower);
               return index;
             }));
  return {};
}

}  // namespace

Primitive expand_primitive() {
  return Primitive{"expand", expand,
                   "Declare a local before the loop that holds it, with a new outermost dimension "
                   "that gives each iteration its own part."}
      .param("local", Kind::Local, "declared in a loop");
}

}  // namespace lw::rewrites
