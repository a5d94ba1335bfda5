#include "rewrites/guarded.h"

#include <algorithm>

namespace lw::rewrites {
namespace {

bool needs_overlap_guard(const ir::Kernel& kernel) {
  return std::ranges::any_of(kernel.parameters, [&](const ir::Sym& written) {
    return !written->read_only && std::ranges::any_of(kernel.parameters, [&](const ir::Sym& other) {
      return kernel.may_overlap(written, other);
    });
  });
}

}  // namespace

void guard_all_uses(Rewrite& rw, const std::vector<ir::Sym>& buffers) {
  if (!needs_overlap_guard(rw.kernel())) return;
  const ir::Block body = rw.kernel().body;
  const auto last = std::find_if(body.rbegin(), body.rend(), [&](const ir::Stmt& stmt) {
    return std::ranges::any_of(
        buffers, [&](const ir::Sym& buffer) { return ir::mentions(ir::Block{stmt}, buffer); });
  });
  // The back end prints each statement that is a new object.
  if (last != body.rend())
    rw.replace(rw.site(handle(*last)), {ir::with_node(*last, (*last)->node)});
}

}  // namespace lw::rewrites
