#include "rewrites/order.h"

#include <algorithm>
#include <array>

namespace lw::rewrites {

bool keeps_order(const Schedule& schedule) {
  constexpr std::array<std::string_view, 9> kHarmless = {
      "allow", "assume", "disjoint", "range", "shape", "cut", "unroll", "specialize", "inline"};
  for (const Step* step = schedule.state().last.get(); step != nullptr;
       step = step->previous.get()) {
    const bool is_harmless = step->primitive->name == "split"
                                 ? step->arguments.text("tail") != "overlap"
                                 : std::ranges::count(kHarmless, step->primitive->name) > 0;
    if (!is_harmless) return false;
  }
  return true;
}

}  // namespace lw::rewrites
