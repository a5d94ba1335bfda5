#include "rewrites/footprint.h"

#include "checker/simplify.h"
#include "ir/simplify.h"

namespace lw::rewrites {

checker::Bounds footprint(const Rewrite& rw, const checker::Context& context,
                          const std::vector<checker::Access>& uses, std::size_t dimension) {
  checker::Bounds all;
  for (const checker::Access& use : uses) {
    const checker::Bounds one = checker::bounds_over(context, use.path, use.index[dimension]);
    if (!one.low || !one.high)
      rw.unsupported("the loop bounds set no limit to this subscript", use.stmt);
    all = {ir::simplify(all.low ? ir::min(all.low, one.low) : one.low),
           ir::simplify(all.high ? ir::max(all.high, one.high) : one.high)};
  }
  return {checker::simplify(context, all.low), checker::simplify(context, all.high)};
}

}  // namespace lw::rewrites
