#include "backends/changes.h"

#include <algorithm>

#include "backends/cuda/program.h"
#include "ir/gpu.h"
#include "support/diagnostic.h"

namespace lw::backends {
namespace {

/// Each version has read the file for itself.
bool is_same_kernel(const Scheduled& a, const Scheduled& b) {
  const ir::KernelSource& first = *a.before.source;
  const ir::KernelSource& second = *b.before.source;
  return first.body.begin == second.body.begin && first.extent.begin == second.extent.begin &&
         first.extent.end == second.extent.end && first.instance == second.instance;
}

[[noreturn]] void refuse(const SourceRange& where) {
  fail(Problem::Unsupported, "the targets read this code differently", where.first_line());
}

/// Grows the regions until they are the same text.
void align(Change& change) {
  // One `#if` goes around all versions.
  for (const Alternative& alternative : change) {
    if (alternative.kernel->after.source->branches != change.front().kernel->after.source->branches)
      refuse(alternative.region.where());
  }
  for (bool has_grown = true; has_grown;) {
    SourceRange all = change.front().region.where();
    for (const Alternative& alternative : change) {
      all.begin = std::min(all.begin, alternative.region.where().begin);
      all.end = std::max(all.end, alternative.region.where().end);
    }
    has_grown = false;
    for (Alternative& alternative : change) {
      const SourceRange where = alternative.region.where();
      if (where.begin == all.begin && where.end == all.end) continue;
      alternative.region = find_region(*alternative.kernel, all).value();
      const SourceRange grown = alternative.region.where();
      if (grown.begin > all.begin || grown.end < all.end) refuse(where);
      has_grown = true;
    }
  }
}

}  // namespace

std::vector<Change> find_changes(const std::vector<Version>& versions) {
  std::vector<Change> changes;
  for (const Version& version : versions) {
    for (const Scheduled& kernel : version.kernels) {
      std::optional<Region> region =
          ir::uses_gpu(kernel.after.body) ? cuda::whole_function(kernel) : find_region(kernel);
      if (!region) continue;
      const auto found = std::ranges::find_if(changes, [&](const Change& change) {
        return change.back().version != &version && is_same_kernel(*change.back().kernel, kernel);
      });
      (found != changes.end() ? *found : changes.emplace_back())
          .push_back({&version, &kernel, std::move(*region)});
    }
  }
  std::ranges::for_each(changes, align);
  return changes;
}

}  // namespace lw::backends
