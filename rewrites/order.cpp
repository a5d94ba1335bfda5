#include "rewrites/order.h"

#include <algorithm>
#include <array>

namespace lw::rewrites {
namespace {

constexpr auto kFacts =
    std::to_array<std::string_view>({"allow", "assume", "disjoint", "range", "shape"});
/// These leave the same accesses in the same order.
constexpr auto kOrderly =
    std::to_array<std::string_view>({"cut", "unroll", "specialize", "inline"});
/// These move no access beyond the statements that they change.
constexpr auto kLocal = std::to_array<std::string_view>(
    {"split",    "fission",      "fuse",       "reorder", "swap",    "move",    "hoist",
     "unswitch", "if_to_select", "bind",       "rewrite", "expand",  "layout",  "unroll_buffer",
     "stage",    "partial",      "set_memory", "pad",     "replace", "prefetch"});

bool is_among(const auto& names, const Step& step) {
  return std::ranges::count(names, step.primitive->name) > 0;
}

bool keeps_order(const Step& step) {
  return is_among(kFacts, step) || is_among(kOrderly, step) ||
         (step.primitive->name == "split" && step.arguments.text("tail") != "overlap");
}

/// The innermost loop in whose body alone the blocks differ, or 0.
ir::StmtId loop_around_change(const ir::Block& before, const ir::Block& after) {
  const auto [old, next] = std::ranges::mismatch(before, after);
  if (old == before.end() || next == after.end() ||
      !std::equal(old + 1, before.end(), next + 1, after.end())) {
    return 0;
  }
  const auto* a = ir::as<ir::For>(*old);
  const auto* b = ir::as<ir::For>(*next);
  if (a == nullptr || b == nullptr || (*old)->id != (*next)->id || a->counter != b->counter ||
      a->level != b->level || !ir::same(a->lower, b->lower) || !ir::same(a->upper, b->upper)) {
    return 0;
  }
  const ir::StmtId inner = loop_around_change(a->body, b->body);
  return inner != 0 ? inner : (*old)->id;
}

}  // namespace

std::optional<std::vector<ir::StmtId>> reordered_within(const Schedule& schedule) {
  std::vector<const Step*> steps;
  for (const Step* step = schedule.state().last.get(); step != nullptr; step = step->previous.get())
    steps.push_back(step);
  std::vector<ir::StmtId> loops;
  if (std::ranges::all_of(steps, [](const Step* step) { return keeps_order(*step); })) return loops;

  const ir::Block* after = &schedule.kernel().body;
  for (const Step* step : steps) {
    const ir::Block& next = *std::exchange(after, &step->body);
    if (is_among(kFacts, *step) || step->body == next) continue;
    const ir::StmtId loop = loop_around_change(step->body, next);
    if (loop == 0 || !(keeps_order(*step) || is_among(kLocal, *step))) return std::nullopt;
    if (std::ranges::count(loops, loop) == 0) loops.push_back(loop);
  }
  return loops;
}

}  // namespace lw::rewrites
