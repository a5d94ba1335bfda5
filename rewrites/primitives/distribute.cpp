#include <fmt/core.h>

#include "checker/bounds.h"
#include "checker/gpu.h"
#include "ir/gpu.h"
#include "ir/print.h"
#include "ir/simplify.h"
#include "rewrites/atomic.h"
#include "rewrites/loops.h"
#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"

namespace lw::rewrites {
namespace {

ir::Level level_named(const std::string& name) {
  if (name == "blocks") return ir::Level::GpuBlocks;
  if (name == "warpgroups") return ir::Level::GpuWarpGroups;
  if (name == "warps") return ir::Level::GpuWarps;
  if (name == "lanes" || name == "threads") return ir::Level::GpuLanes;
  fail(Problem::BadInput,
       fmt::format("a GPU has no '{}'; it has blocks, warpgroups, warps and lanes", name));
}

/// The same iterations, in a loop from 0 to a constant whose spare iterations do nothing.
ir::For with_constant_bounds(Rewrite& rw, const ir::Site& site, ir::For loop) {
  const ir::Team team = ir::team_of(loop.level);
  const ir::Team around = ir::team_at(site.path);
  if (around != ir::Team::None && around <= team)
    rw.unsupported(fmt::format("it stands in code for one {}", ir::name(around)), site.stmt());
  const std::int64_t limit = checker::most_teams(*rw.target().gpu, team, around);
  const ir::Expr extent = ir::simplify(loop.upper - loop.lower);
  const auto most = checker::largest_value(rw.context(site), extent, limit);
  if (!most) {
    checker::Verdict verdict = checker::holds(
        rw.context(site), extent <= limit,
        {"launch",
         fmt::format("it could need more than the {} {}s that there are", limit, ir::name(team)),
         site.stmt()->origin.where});
    verdict.help = "k:split gives an inner loop of constant length";
    rw.require(verdict);
  }
  const ir::Expr counter = ir::var(loop.counter);
  const ir::Block body = ir::substitute(loop.body, {{loop.counter, counter + loop.lower}});
  loop.body = {rw.make(ir::If{is_below(counter, extent), body}, site.stmt())};
  loop.lower = 0;
  loop.upper = std::max<std::int64_t>(most.value_or(limit), 1);
  return loop;
}

List distribute(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["loop"]);
  ir::For loop = *ir::as<ir::For>(site.stmt());
  loop.level = level_named(args.text("level"));
  loop.unroll_hint = 0;
  loop.pragma = nullptr;
  rw.intend(fmt::format("run {} on {}", quoted(site.stmt()), args.text("level")));
  if (!rw.target().gpu) {
    rw.unsupported(fmt::format("the target '{}' is no GPU", rw.target().name), site.stmt(),
                   "-t sm80 and -t sm90 are");
  }
  if (loop.level != ir::Level::GpuBlocks) loop = with_constant_bounds(rw, site, std::move(loop));
  loop.body = with_atomic_updates(rw, loop.body, args.text("atomic"));
  // Every edit proves its parallel loops free of races.
  rw.replace(site, {ir::with_node(site.stmt(), std::move(loop))});
  return {};
}

}  // namespace

Primitive distribute_primitive() {
  return Primitive{
      "distribute", distribute,
      "Run a loop's iterations on the blocks, warps or lanes of a [GPU](gpu.md). Below "
      "blocks, it then counts from 0 to a constant, and spare iterations do nothing."}
      .param("loop", Kind::Loop, "no iteration may write what another touches")
      .param(
          "level", Kind::Name,
          R"(`"blocks"`, `"warpgroups"`, `"warps"`, or `"lanes"` (also `"threads"`): the threads of the team around it)")
      .option("atomic", Kind::Text, "as in `parallelize`");
}

}  // namespace lw::rewrites
