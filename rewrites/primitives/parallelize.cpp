#include "ir/pragma.h"
#include "rewrites/atomic.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

void deal_out(ir::Pragma& pragma, std::int64_t chunk) {
  if (chunk < 1 || chunk > INT32_MAX)
    fail(Problem::BadInput, "the chunk must be from 1 to " + std::to_string(INT32_MAX));
  std::erase_if(pragma.clauses, [](const ir::Clause& clause) { return clause.name == "schedule"; });
  pragma.clauses.push_back({"schedule", {{"dynamic, " + std::to_string(chunk)}}});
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
  if (loop.pragma || args.has("chunk")) {
    ir::Pragma pragma = loop.pragma ? *loop.pragma : ir::Pragma{};
    pragma.is_required = true;
    if (args.has("chunk")) deal_out(pragma, args.integer("chunk"));
    loop.pragma = std::make_shared<const ir::Pragma>(std::move(pragma));
  }
  loop.body = with_atomic_updates(rw, loop.body, args.text("atomic"));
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
              "`partial`; floats need `reassociate` and `nondeterministic`")
      .option("chunk", Kind::Integer,
              "threads take this many iterations at a time, as they become free; by default each "
              "gets an equal share");
}

}  // namespace lw::rewrites
