// Included only in the copies that mutate.py makes of the sources. The tool has no such switch.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace mutant {

/// Called when the check at `site` is about to refuse.
inline bool is_removed(const char* site) {
  const char* removed = std::getenv("LW_REMOVED_CHECK");
  if (removed == nullptr) std::fprintf(stderr, "refusing at %s\n", site);
  return removed != nullptr && std::string_view(removed) == site;
}

template <class Verdict>
Verdict unless_removed(const char* site, Verdict verdict) {
  return !verdict && is_removed(site) ? Verdict() : verdict;
}

}  // namespace mutant
