#include "checker/reroll.h"

#include <algorithm>
#include <optional>

#include "checker/flow.h"
#include "ir/polynomial.h"
#include "ir/simplify.h"

namespace lw::checker {
namespace {

using ir::Expr;

struct Box {
  Access corner;                    ///< The write of its first element.
  std::vector<std::int64_t> sizes;  ///< Empty for an access that joins no other.
  std::optional<Access> single;     ///< The access that it is, until another joins it.
};

/// A write that is all that a constant loop holds, and follows its counter, becomes a row.
Box as_box(const Access& use) {
  Box box{use, {}, use};
  if (!use.is_write || use.index.empty() || std::ranges::any_of(use.index, ir::can_trap))
    return box;
  box.sizes.assign(use.index.size(), 1);
  const auto* loop = use.path.empty() ? nullptr : ir::as<ir::For>(use.path.back().owner);
  if (loop == nullptr || loop->body != ir::Block{use.stmt} || ir::constant(loop->lower) != 0 ||
      ir::constant(loop->upper).value_or(0) <= 0)
    return box;
  std::vector<Expr> first = use.index;
  first.back() = ir::simplify(first.back() - ir::var(loop->counter));
  if (std::ranges::any_of(first, [&](const Expr& at) { return ir::mentions(at, loop->counter); }))
    return box;
  box.corner.index = std::move(first);
  box.corner.path.pop_back();
  box.sizes.back() = *ir::constant(loop->upper);
  return box;
}

/// Lengthens `box` by `next`, if that runs whenever it does and continues it in one dimension.
bool absorb(Box& box, const Box& next) {
  const std::size_t depth = box.corner.path.size();
  if (box.sizes.empty() || next.sizes.empty() || next.corner.path.size() != depth ||
      shared_depth(box.corner, next.corner) != depth)
    return false;
  std::optional<std::size_t> along;
  for (std::size_t d = 0; d < box.sizes.size(); ++d) {
    const auto step = ir::constant_difference(next.corner.index[d], box.corner.index[d]);
    if (step == 0 && box.sizes[d] == next.sizes[d]) continue;
    if (along || step != box.sizes[d]) return false;
    along = d;
  }
  if (!along || next.sizes[*along] > INT64_MAX - box.sizes[*along]) return false;
  box.sizes[*along] += next.sizes[*along];
  box.corner.order = next.corner.order;
  box.single.reset();
  return true;
}

/// Takes in the loop around a box, if its iterations lay such boxes end to end and read none.
bool absorb_loop(Access& corner, std::vector<Expr>& sizes, const std::vector<Access>& uses) {
  const std::size_t depth = corner.path.size();
  const auto* loop = depth > 0 ? ir::as<ir::For>(corner.path.back().owner) : nullptr;
  const auto is_read_inside = [&](const Access& use) {
    return !use.is_write && shared_depth(use, corner) == depth;
  };
  if (loop == nullptr || ir::constant(loop->lower) != 0 ||
      std::ranges::any_of(uses, is_read_inside))
    return false;
  const auto varies = [&](const Expr& expr) { return ir::mentions(expr, loop->counter); };
  if (std::ranges::count_if(corner.index, varies) != 1 || std::ranges::any_of(sizes, varies))
    return false;
  const auto d = std::ranges::find_if(corner.index, varies) - corner.index.begin();
  const Expr start = ir::simplify(corner.index[d] - sizes[d] * ir::var(loop->counter));
  if (!ir::constant(sizes[d]) || varies(start)) return false;
  corner.index[d] = start;
  sizes[d] = ir::simplify(sizes[d] * loop->upper);
  corner.path.pop_back();
  return true;
}

Access as_access(Box box, const std::vector<Access>& uses) {
  if (box.single) return std::move(*box.single);
  std::vector<Expr> sizes(box.sizes.begin(), box.sizes.end());
  while (absorb_loop(box.corner, sizes, uses)) {
  }
  for (std::size_t d = 0; d < sizes.size(); ++d) {
    if (ir::constant(sizes[d]) == 1) continue;
    const ir::Sym counter = ir::make_counter("copy");
    box.corner.path.push_back({ir::make_stmt(0, {}, ir::For{counter, 0, sizes[d]})});
    box.corner.index[d] = ir::simplify(box.corner.index[d] + ir::var(counter));
  }
  return std::move(box.corner);
}

}  // namespace

std::vector<Access> rerolled(const std::vector<Access>& uses) {
  std::vector<Box> boxes;
  for (const Access& use : uses) {
    boxes.push_back(as_box(use));
    while (boxes.size() > 1 && absorb(boxes[boxes.size() - 2], boxes.back())) boxes.pop_back();
  }
  std::vector<Access> result;
  result.reserve(boxes.size());
  for (Box& box : boxes) result.push_back(as_access(std::move(box), uses));
  return result;
}

}  // namespace lw::checker
