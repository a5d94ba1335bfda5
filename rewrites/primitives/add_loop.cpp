#include "checker/idempotence.h"
#include "rewrites/parse.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

List add_loop(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["statement"]);
  const ir::Stmt& stmt = site.stmt();
  rw.intend("put a loop around " + quoted(stmt));
  if (ir::as<ir::Alloc>(stmt) != nullptr || ir::as<ir::Return>(stmt) != nullptr)
    rw.unsupported("a declaration or a return cannot go in a loop", stmt);
  const ir::Expr count = parse(args.text("count"), rw.scope(site), ir::Type::Index);

  const checker::Context context = rw.context(site);
  rw.require(checker::holds(context, count > 0,
                            {"bounds", "the loop could be empty", stmt->origin.where}));
  if (ir::constant(count) != 1) rw.require(checker::idempotent(context, {stmt}));

  const ir::Stmt loop =
      rw.make(ir::For{ir::make_counter(args.text("name", "r")), 0, count, {stmt}}, stmt);
  rw.replace(site, {loop});
  return {handle(loop)};
}

}  // namespace

Primitive add_loop_primitive() {
  return Primitive{"add_loop", add_loop,
                   "Put a loop around a statement, so that it can be fused with another. `hoist` "
                   "is the inverse."}
      .param("statement", Kind::Statement,
             "one that changes nothing when it runs again, unless the count is 1")
      .param("count", Kind::Text, "the trip count, which must be proved positive")
      .option("name", Kind::Name, "of the counter; `r` by default")
      .returns("the loop");
}

}  // namespace lw::rewrites
