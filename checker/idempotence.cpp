#include "checker/idempotence.h"

#include <algorithm>

#include "checker/coverage.h"
#include "checker/dependence.h"

namespace lw::checker {

Verdict idempotent(const Context& context, const ir::Block& block) {
  const std::vector<Access> all = accesses(block);
  const auto follows_own_write = [&](const Access& read) {
    std::vector<Access> writes;
    std::ranges::copy_if(all, std::back_inserter(writes), [&](const Access& other) {
      return other.buffer == read.buffer && other.is_write && other.order < read.order;
    });
    return !writes.empty() && initialised(context, read, writes, {});
  };
  std::vector<bool> is_fresh;
  is_fresh.reserve(all.size());
  for (const Access& access : all)
    is_fresh.push_back(access.is_write || access.private_depth > 0 || follows_own_write(access));

  const auto feeds_next_run = [&](const Instance& a, const Instance& b) {
    return ir::boolean(a.access().is_write && !is_fresh[b.access().order]);
  };
  return no_conflict(context, block, block, feeds_next_run,
                     "it reads what it writes, so each run counts");
}

}  // namespace lw::checker
