#include "rewrites/primitives/all.h"
#include "rewrites/rewrite.h"
#include "rewrites/storage.h"

namespace lw::rewrites {
namespace {

List layout(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["local"]);
  rw.intend("change the layout of " + quoted(site.stmt()));
  const Scoped scoped = scope_of(site);
  rw.replace(site, with_layout(rw, scoped, args.text("map"), args.integers("pad")).block,
             scoped.block.size());
  return {};
}

}  // namespace

Primitive layout_primitive() {
  return Primitive{"layout", layout,
                   "Permute, split, merge or pad a local's dimensions, by any map that is proved "
                   "one to one. The new extents are inferred."}
      .param("local", Kind::Local, "in ordinary memory")
      .param("map", Kind::Text,
             "names for the old subscripts, then the new ones: `\"k, j -> j / 16, k, j % 16\"`")
      .option("pad", Kind::Integers,
              "unused elements to add to each new dimension, such as `{0, 1, 0}`");
}

}  // namespace lw::rewrites
