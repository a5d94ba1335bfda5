#include <fmt/core.h>

#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"
#include "rewrites/storage.h"

namespace lw::rewrites {
namespace {

List set_memory(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["local"]);
  rw.intend(fmt::format("put {} in '{}'", quoted(site.stmt()), args.text("memory")));
  const Scoped scoped = scope_of(site);
  rw.replace(site, in_memory(rw, scoped, args.text("memory")).block, scoped.block.size());
  return {};
}

}  // namespace

Primitive set_memory_primitive() {
  return Primitive{"set_memory", set_memory,
                   "Put a local in one of the target's memories. Its last dimension is cut into "
                   "whole registers; in an addressed memory, into panels that keep their rows. By "
                   "the end of the schedule, only instructions may touch it. A GPU's `shared` and "
                   "`registers` are plain: the local keeps its shape, and any code may touch it."}
      .param("local", Kind::Local, "of constant size")
      .param("memory", Kind::Name, "its name in the hardware library");
}

}  // namespace lw::rewrites
