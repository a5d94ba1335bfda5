#include "rewrites/primitives/all.h"
#include "rewrites/remap.h"
#include "rewrites/rewrite.h"
#include "rewrites/storage.h"

namespace lw::rewrites {
namespace {

List layout(Rewrite& rw, const Arguments& args) {
  const ir::Site site = rw.site(args["local"]);
  rw.intend("change the layout of " + quoted(site.stmt()));
  const Scoped scoped = scope_of(site);
  const Scoped mapped = remapped(rw, site.path, scoped, args.text("map"), args.text("shape"));
  rw.replace(site, with_layout(rw, mapped, "", args.integers("pad")).block, scoped.block.size());
  return {};
}

}  // namespace

Primitive layout_primitive() {
  return Primitive{"layout", layout,
                   "Permute, split, merge, pad, fold or resize a local's dimensions. Elements may "
                   "share a place if their values are never needed at the same time."}
      .param("local", Kind::Local,
             "in ordinary or plain memory; of fragments, only the dimensions outside the tile")
      .param("map", Kind::Text,
             "names for the old subscripts, then the new ones: `\"k, j -> j / 16, k, j % 16\"`. "
             "These may use the counters around the declaration")
      .option("shape", Kind::Text,
              "the new extents, such as `\"n + 2, 8\"`, proved to hold every access; by default "
              "they hold the whole old shape")
      .option("pad", Kind::Integers,
              "unused elements to add to each new dimension, such as `{0, 1, 0}`");
}

}  // namespace lw::rewrites
