#include <fmt/core.h>

#include "checker/coverage.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

List move(Rewrite& rw, const Arguments& args) {
  const ir::Site from = rw.site(args["local"]);
  const ir::Stmt& alloc = from.stmt();
  const ir::Stmt next = rw.site(args["statement"]).stmt();
  rw.intend(fmt::format("declare {} before {}", quoted(alloc), quoted(next)));
  if (next == alloc) return {};
  const ir::Sym& buffer = ir::as<ir::Alloc>(alloc)->buffer;

  const ir::Site to = ir::locate(ir::splice(from, 1, {}), next->id).value();
  const ir::Block scope = ir::concat({to.stmt()}, to.after());
  if (ir::mentions(ir::splice(to, scope.size(), {}), buffer))
    rw.require(checker::refuted(
        {"scope", "some of its uses would be out of its scope", alloc->origin.where}));

  // In a new loop it starts afresh each time, so no value may pass from one iteration to another.
  const std::size_t shared = checker::common_depth(from.path, to.path);
  if (shared < to.path.size()) {
    const std::vector<checker::Access> uses = checker::accesses_to(scope, buffer);
    for (const checker::Access& use : uses) {
      if (!use.is_write)
        rw.require(
            checker::initialised(rw.context(to), use, uses,
                                 {"dependence", "this could need a value from an earlier iteration",
                                  use.stmt->origin.where}));
    }
  }

  // The edit covers the innermost block that holds both places.
  const ir::Block moved = ir::splice(to, 0, {alloc});
  const ir::Site common =
      shared < from.path.size() ? rw.site(handle(from.path[shared].owner)) : from;
  const ir::Site placed =
      ir::locate(moved, shared < to.path.size() ? to.path[shared].owner->id : alloc->id).value();
  ir::Site whole = common;
  whole.position = 0;
  rw.replace(whole, placed.siblings, whole.siblings.size());
  return {};
}

}  // namespace

Primitive move_primitive() {
  return Primitive{"move", move,
                   "Move a local's declaration outward, so that iterations share it, or inward, so "
                   "that each has its own."}
      .param("local", Kind::Local, "what to move")
      .param("statement", Kind::Statement, "it is declared just before this");
}

}  // namespace lw::rewrites
