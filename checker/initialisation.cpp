#include "checker/initialisation.h"

#include <algorithm>

#include "checker/coverage.h"
#include "checker/reroll.h"
#include "ir/simplify.h"

namespace lw::checker {
namespace {

using ir::Expr;

/// How many iterations back a write is looked for, where its subscripts do not tell.
constexpr std::int64_t kFarthestLookBack = 8;

bool depends_on_memory(const ir::Enclosure& enclosure) {
  return ir::can_trap(condition_inside(enclosure));
}

/// `write` as seen from `depth` on its path, without the conditions on memory.
Access seen_from(Access write, std::size_t depth) {
  write.path.erase(write.path.begin(), write.path.begin() + static_cast<std::ptrdiff_t>(depth));
  std::erase_if(write.path, depends_on_memory);
  return write;
}

/// Whether the accesses could meet, judging by their constant subscripts.
bool may_meet(const Access& a, const Access& b) {
  return std::ranges::equal(a.index, b.index, [](const Expr& x, const Expr& y) {
    return !ir::constant(x) || !ir::constant(y) || ir::same(x, y);
  });
}

/// That `write` touched the element of `read` in an earlier iteration of their common loop at
/// `depth`: the one that the subscripts tell, or one of the last `look_back`.
Expr written_in_earlier_iteration(Access write, const Access& read, std::size_t depth,
                                  std::int64_t look_back) {
  const ir::Sym counter = ir::as<ir::For>(read.path[depth].owner)->counter;
  const ir::Sym now = ir::make_symbol(*counter);
  write.conditions.push_back(ir::var(counter) < ir::var(now));
  std::vector<Expr> options = {touched({write}, read.index, true)};

  // An extra subscript fixes the counter.
  std::vector<Expr> element = read.index;
  write.index.insert(write.index.begin(), ir::var(counter));
  element.insert(element.begin(), Expr());
  for (std::int64_t back = 1; back <= look_back; ++back) {
    element.front() = ir::var(now) - back;
    options.push_back(touched({write}, element, false));
  }
  return ir::substitute(ir::any_of(options), {{now, ir::var(counter)}});
}

/// Whether `writes`, which share the first `depth` of the path of `read`, fill the whole row that
/// it reads from. That leaves out how the read is tiled and masked, so it is easier to decide.
bool fill_row(const Context& context, Access read, const std::vector<Access>& writes,
              std::size_t depth) {
  if (read.buffer->memory || read.index.size() < 2 || !ir::constant(read.buffer->shape.back()))
    return false;
  const Expr column = ir::var(ir::make_counter("column"));
  read.index.back() = column;
  const auto picks_row = [&](const ir::Enclosure& enclosure) {
    const auto* loop = ir::as<ir::For>(enclosure.owner);
    return loop != nullptr && std::ranges::any_of(read.index, [&](const Expr& subscript) {
             return ir::mentions(subscript, loop->counter);
           });
  };
  while (read.path.size() > depth && !picks_row(read.path.back())) read.path.pop_back();
  return context.inside(read.path)
      .assuming(ir::all_of({column >= 0, column < read.buffer->shape.back()}))
      .surely(touched(writes, read.index, false));
}

Verdict prove_read(const Context& context, const Access& read, const std::vector<Access>& writes) {
  const Concern concern{"initialisation",
                        "'" + read.buffer->name + "' would be read before it is set",
                        read.stmt->origin.where};
  std::vector<Access> same_iteration;
  std::size_t deepest = 0;
  for (const Access& write : writes) {
    if (write.order > read.order || !may_meet(write, read)) continue;
    const std::size_t shared = common_depth(write.path, read.path);
    const bool is_other_branch = shared < std::min(write.path.size(), read.path.size()) &&
                                 write.path[shared].owner == read.path[shared].owner;
    if (is_other_branch) continue;
    same_iteration.push_back(seen_from(write, shared));
    deepest = std::max(deepest, shared);
  }
  // Accesses to scratch are proved to stay in its shape.
  if (same_iteration.size() > 1 && fill_row(context, read, same_iteration, deepest)) return {};
  Verdict verdict = covered(context, read, same_iteration, concern);
  for (const std::int64_t look_back : {std::int64_t{0}, kFarthestLookBack}) {
    if (verdict) break;
    std::vector<Expr> earlier;
    for (const Access& write : writes) {
      for (std::size_t depth = 0; depth < common_depth(write.path, read.path); ++depth) {
        if (ir::as<ir::For>(read.path[depth].owner) == nullptr) continue;
        earlier.push_back(
            written_in_earlier_iteration(seen_from(write, depth), read, depth, look_back));
      }
    }
    verdict = covered(context, read, same_iteration, concern, ir::simplify(ir::any_of(earlier)));
  }
  return verdict;
}

}  // namespace

Verdict always_initialised(const Context& context, const ir::Block& scope) {
  std::vector<Access> reads;
  std::vector<Access> writes;
  for (Access& access : rerolled(accesses_to(scope, ir::as<ir::Alloc>(scope.front())->buffer))) {
    // Loaded bounds and subscripts are unknowns, about which nothing could be concluded.
    const bool is_known =
        std::ranges::none_of(access.path,
                             [](const ir::Enclosure& enclosure) {
                               return ir::as<ir::For>(enclosure.owner) != nullptr &&
                                      depends_on_memory(enclosure);
                             }) &&
        std::ranges::none_of(access.index, ir::can_trap);
    if (access.is_write && !is_known) return {};
    if (is_known) (access.is_write ? writes : reads).push_back(std::move(access));
  }
  for (const Access& read : reads) {
    if (Verdict verdict = prove_read(context, read, writes); !verdict) return verdict;
  }
  return {};
}

}  // namespace lw::checker
