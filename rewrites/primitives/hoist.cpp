#include "checker/dependence.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

using checker::Instance;

List hoist(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["statement"]);
  const ir::Stmt& stmt = site.stmt();
  rw.intend("hoist " + quoted(stmt));
  const ir::Stmt owner = site.parent();
  const auto* loop = owner ? ir::as<ir::For>(owner) : nullptr;
  if (loop == nullptr) rw.unsupported("it is not directly inside a loop", stmt);
  if (ir::as<ir::Alloc>(stmt) != nullptr)
    rw.unsupported("it is a declaration", stmt, "k:move moves those");
  if (ir::mentions(ir::Block{stmt}, loop->counter))
    rw.require(checker::refuted(
        {"dependence", "it depends on the counter " + quoted(owner), stmt->origin.where}));

  // The declarations that it uses go with it.
  ir::Block hoisted;
  ir::Block before;
  for (const ir::Stmt& earlier : site.before()) {
    const auto* alloc = ir::as<ir::Alloc>(earlier);
    (alloc != nullptr && ir::mentions(ir::Block{stmt}, alloc->buffer) ? hoisted : before)
        .push_back(earlier);
  }
  hoisted.push_back(stmt);
  const ir::Block body = ir::concat(before, site.after());
  const ir::Stmt rest = ir::with_body(owner, body);

  const ir::Site outside = rw.site(handle(owner));
  const checker::Context context = rw.context(outside);
  const auto feeds_itself = [](const Instance& a, const Instance& b) {
    return ir::boolean(a.access().is_write && !b.access().is_write &&
                       a.access().private_depth == 0);
  };
  const auto overwritten = [](const Instance&, const Instance& b) {
    return ir::boolean(b.access().is_write);
  };
  const auto read_first = [&](const Instance&, const Instance& b) {
    return ir::eq(b[loop->counter], loop->lower);
  };
  rw.require(checker::no_conflict(context, {stmt}, {stmt}, feeds_itself,
                                  "it reads what it writes, so each run counts"));
  rw.require(checker::no_conflict(context, {stmt}, {rest}, overwritten,
                                  "the loop writes an element that it uses"));
  rw.require(checker::no_conflict(context, {stmt}, {ir::with_body(owner, before)}, read_first,
                                  "the first iteration reads an element before it is written"));

  if (!body.empty()) hoisted.push_back(rest);
  const ir::Expr runs = loop->lower < loop->upper;
  rw.replace(outside,
             context.surely(runs) ? hoisted : ir::Block{rw.make(ir::If{runs, hoisted}, owner)});
  return {};
}

}  // namespace

Primitive hoist_primitive() {
  return Primitive{
      "hoist", hoist,
      "Run a statement once, before its loop; under a condition if the loop may be empty."}
      .param("statement", Kind::Statement, "one that does the same in every iteration");
}

}  // namespace lw::rewrites
