#include "checker/reduction.h"
#include "checker/update.h"
#include "ir/pragma.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"
#include "rewrites/tokens.h"

namespace lw::rewrites {
namespace {

ir::Block with_atomic_updates(const Rewrite& rw, const ir::Block& body, std::string_view name) {
  bool is_found = false;
  ir::Block result = ir::transform_stmts(body, [&](const ir::Stmt& stmt) {
    const auto* assign = ir::as<ir::Assign>(stmt);
    if (assign == nullptr || assign->buffer->name != name) return stmt;
    is_found = true;
    const ir::Assign atomic{assign->buffer, assign->index,
                            checker::wrapping(checker::with_extreme(assign->value)), true};
    rw.require(checker::may_be_atomic(rw.kernel(), atomic, stmt->origin.where));
    return ir::with_node(stmt, atomic);
  });
  if (!is_found) fail(Problem::BadInput, "the loop assigns nothing to '" + std::string(name) + "'");
  return result;
}

List parallelize(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["loop"]);
  rw.intend("parallelize " + quoted(site.stmt()));
  const auto forbid_threads = [&](const ir::Stmt& stmt) {
    const auto* other = ir::as<ir::For>(stmt);
    if (other != nullptr && other->level != ir::Level::Serial && stmt != site.stmt())
      rw.unsupported(quoted(stmt) + " is parallel already, and threads do not nest", stmt);
  };
  for (const ir::Enclosure& enclosure : site.path) forbid_threads(enclosure.owner);
  ir::walk({site.stmt()}, forbid_threads);

  // Every edit proves its parallel loops free of races.
  ir::For loop = *ir::as<ir::For>(site.stmt());
  loop.level = ir::Level::Threads;
  loop.unroll_hint = 0;
  if (loop.pragma) {
    ir::Pragma pragma = *loop.pragma;
    pragma.is_required = true;
    loop.pragma = std::make_shared<const ir::Pragma>(std::move(pragma));
  }
  const std::string atomic = args.text("atomic");
  for (const std::string_view name : tokenize(atomic)) {
    if (name != ",") loop.body = with_atomic_updates(rw, loop.body, name);
  }
  rw.replace(site, {ir::with_node(site.stmt(), std::move(loop))});
  return {};
}

}  // namespace

Primitive parallelize_primitive() {
  return Primitive{
      "parallelize", parallelize,
      "Run a loop's iterations on OpenMP threads. Locals declared inside it are private."}
      .param("loop", Kind::Loop, "no iteration may write what another touches")
      .option("atomic", Kind::Text,
              "buffers, parted by commas, that iterations may all update with one operator, as in "
              "`partial`; floats need `reassociate` and `nondeterministic`");
}

}  // namespace lw::rewrites
