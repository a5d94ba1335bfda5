#include <algorithm>

#include "checker/flow.h"
#include "rewrites/guarded.h"
#include "rewrites/primitives/all.h"
#include "rewrites/prune.h"
#include "rewrites/rewrite.h"
#include "rewrites/storage.h"

namespace lw::rewrites {
namespace {

using checker::Access;

void remove_local(Rewrite& rw, const ir::Site& site) {
  const Scoped scoped = scope_of(site);
  const ir::Block rest = pruned(scoped.block, [&](const ir::Stmt& stmt) {
    return stmt == site.stmt() ||
           (ir::blocks(stmt).empty() && ir::written_buffers({stmt}) == std::vector{scoped.buffer});
  });
  ir::walk(rest, [&](const ir::Stmt& stmt) {
    for (const ir::Expr& expr : ir::expressions(stmt)) {
      if (ir::mentions(expr, scoped.buffer))
        rw.require(checker::refuted({"dependence", "this uses it", stmt->origin.where}));
    }
  });
  rw.replace(site, rest, scoped.block.size());
}

void require_unobserved(Rewrite& rw, const ir::Stmt& stmt) {
  const checker::Flow flow(rw.entry(), rw.kernel().body);
  const auto goes = [&](const Access& access) {
    return access.stmt->id == stmt->id ||
           std::ranges::count(access.path, stmt, &ir::Enclosure::owner) > 0;
  };
  for (const Access& write : flow.accesses()) {
    if (!write.is_write || !goes(write)) continue;
    std::vector<Access> others = flow.writes_of(write.buffer);
    std::erase_if(others, goes);
    for (const Access& read : flow.reads_of(write.buffer)) {
      if (goes(read)) continue;
      rw.require(flow.never_reaches(
          write, read, others,
          {"dependence", "this may read what it stores", read.stmt->origin.where}));
    }
    if (write.buffer->role == ir::Role::Local) continue;
    rw.require(flow.never_survives(
        write, others,
        {"dependence", "the caller may see what it stores", write.stmt->origin.where}));
  }
}

List remove_statement(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["statement"]);
  const ir::Stmt& stmt = site.stmt();
  rw.intend("remove " + quoted(stmt));
  if (ir::as<ir::Return>(stmt) != nullptr)
    rw.require(checker::refuted({"dependence", "the caller sees the result", stmt->origin.where}));
  if (ir::as<ir::Alloc>(stmt) != nullptr) {
    remove_local(rw, site);
    return {};
  }
  require_unobserved(rw, stmt);

  const ir::Site top = site.path.empty() ? site : rw.site(handle(site.path.front().owner));
  rw.replace(top, pruned({top.stmt()}, [&](const ir::Stmt& other) { return other == stmt; }));
  guard_all_uses(rw, ir::written_buffers({stmt}));
  return {};
}

}  // namespace

Primitive remove_primitive() {
  return Primitive{"remove", remove_statement,
                   "Delete a statement whose stores nothing observes, and any loops and conditions "
                   "that this leaves empty."}
      .param("statement", Kind::Statement, "a declaration takes every store to its local with it");
}

}  // namespace lw::rewrites
