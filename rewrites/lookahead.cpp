#include "rewrites/lookahead.h"

#include <fmt/core.h>

#include <algorithm>

#include "checker/coverage.h"
#include "ir/polynomial.h"
#include "ir/simplify.h"

namespace lw::rewrites {
namespace {

using ir::Expr;

constexpr std::int64_t kFarthest = 1 << 16;

bool reads_only_constants(const Expr& expr) {
  return !ir::contains(expr, [](const Expr& part) {
    return part.as<ir::Load>() != nullptr && !part.as<ir::Load>()->buffer->read_only;
  });
}

/// The integer load that a subscript converts to an index, or null. Converting a float could trap.
Expr loaded_value(const Expr& subscript) {
  if (ir::is_float(subscript.type())) return {};
  const ir::Op* conversion = ir::as_op(subscript, ir::OpKind::Cast);
  if (conversion != nullptr) return loaded_value(conversion->operands[0]);
  const bool is_simple = subscript.as<ir::Load>() != nullptr && reads_only_constants(subscript) &&
                         std::ranges::none_of(ir::children(subscript), ir::can_trap);
  return is_simple ? subscript : Expr();
}

bool always_reads(const ir::Stmt& stmt, const ir::Load& element) {
  return std::ranges::any_of(
      checker::accesses_to({stmt}, element.buffer), [&](const checker::Access& read) {
        return read.path.empty() && read.conditions.empty() && ir::same(read.index, element.index);
      });
}

/// For comparisons that are linear in the counter: that they hold throughout the loop, which can be
/// tested once, outside it.
Expr throughout(const ir::For& loop, const Expr& condition) {
  std::vector<Expr> tests;
  for (const Expr& test : ir::conjuncts(condition)) {
    const ir::Op* below = ir::as_op(test, ir::OpKind::Lt);
    const ir::Op* comparison = below != nullptr ? below : ir::as_op(test, ir::OpKind::Ge);
    const auto parts = comparison != nullptr
                           ? ir::Polynomial(comparison->operands[0] - comparison->operands[1])
                                 .linear_in(loop.counter)
                           : std::nullopt;
    if (!parts || parts->slope.constant() != 1) return condition;
    tests.push_back(
        ir::substitute(test, {{loop.counter, below != nullptr ? loop.upper - 1 : loop.lower}}));
  }
  return reads_only_constants(loop.lower) && reads_only_constants(loop.upper) ? ir::all_of(tests)
                                                                              : condition;
}

/// That the innermost loop at `site` runs with `later` for its counter, and `element` means the
/// same there. Where each range starts at the end of the one before, as compressed rows do, some
/// row holds every value between the first start and the last end, in whatever order the starts
/// are.
Expr is_reached(const ir::Site& site, const Expr& element, const Expr& later) {
  const ir::For& loop = *ir::as<ir::For>(site.parent());
  auto around = std::next(site.path.rbegin());
  // `hoist` leaves a test that the row is not empty.
  if (around != site.path.rend() &&
      ir::same(checker::condition_inside(*around), ir::simplify(loop.lower < loop.upper)))
    ++around;
  const auto* rows = around != site.path.rend() ? ir::as<ir::For>(around->owner) : nullptr;
  if (rows == nullptr || ir::mentions(element, rows->counter) || ir::can_trap(rows->lower) ||
      ir::can_trap(rows->upper) || !reads_only_constants(loop.lower) ||
      !reads_only_constants(loop.upper))
    return later < loop.upper;
  const auto start_of = [&](const Expr& row) {
    return ir::simplify(ir::substitute(loop.lower, {{rows->counter, row}}));
  };
  if (!ir::same(start_of(ir::var(rows->counter) + 1), ir::simplify(loop.upper)))
    return later < loop.upper;
  return throughout(loop,
                    ir::all_of({later < start_of(rows->upper), later >= start_of(rows->lower)}));
}

}  // namespace

Lookahead look_ahead(const Rewrite& rw, const ir::Site& site, const checker::Access& use,
                     std::int64_t distance) {
  if (distance < 1 || distance > kFarthest)
    fail(Problem::BadInput, fmt::format("'ahead' must be from 1 to {}", kFarthest));
  const auto* loop = site.parent() ? ir::as<ir::For>(site.parent()) : nullptr;
  const auto is_loop = [](const ir::Enclosure& each) {
    return ir::as<ir::For>(each.owner) != nullptr;
  };
  if (loop == nullptr || std::ranges::any_of(use.path, is_loop))
    rw.unsupported("it must stand directly in the innermost loop around the access", site.stmt());
  const Expr later = ir::var(loop->counter) + distance;
  Lookahead result;
  for (const Expr& subscript : use.index) {
    result.index.push_back(ir::substitute(subscript, {{loop->counter, later}}));
    if (!ir::can_trap(subscript)) continue;
    const Expr element = loaded_value(result.index.back());
    if (!element)
      rw.unsupported(
          "a subscript must be free of loads, or be an integer from an array that is only read",
          site.stmt(), "k:substitute puts a local's value in its place");
    const ir::Load& load = *element.as<ir::Load>();
    Expr is_readable = checker::in_shape(load.buffer, load.index);
    if (ir::constant(is_readable) == 0) {
      if (!always_reads(site.stmt(), *loaded_value(subscript).as<ir::Load>()))
        rw.unsupported("a condition may skip the load of the subscript", site.stmt());
      is_readable = is_reached(site, element, later);
    } else if (std::ranges::count_if(site.path, is_loop) > 1) {
      // A loop that runs to the end of the shape would fail that test every time.
      const Expr once = ir::simplify(throughout(*loop, is_readable));
      if (ir::constant(once) != 0) is_readable = once;
    }
    result.condition = ir::all_of({result.condition, is_readable});
  }
  return result;
}

}  // namespace lw::rewrites
