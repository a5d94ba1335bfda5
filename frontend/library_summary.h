// What a library says of its target, found without compiling it.
#pragma once

#include <string>
#include <vector>

namespace lw::frontend {

/// A field counts only if library.h itself gives it as literals; macros after them are left out.
struct LibrarySummary {
  std::string architecture;
  std::vector<std::string> features;
  std::vector<std::string> extras;
  std::vector<int> lengths;
  int preference = 0;
  std::vector<std::string> includes;
};

LibrarySummary summarize_library(const std::string& folder);

/// The words of a list that is parted by spaces.
std::vector<std::string> words(const std::string& list);

}  // namespace lw::frontend
