// What `loopwright tune` is asked.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace lw::tuner {

/// Beyond the file, the script and the tools, which other commands take too.
struct Settings {
  /// Values for scalar parameters: one map for each call that is timed.
  std::vector<std::map<std::string, double>> sizes = {{}};
  std::vector<std::vector<std::string>> launchers;
  /// Each is one decision: sets of compiler flags, parted by '|'.
  std::vector<std::string> flag_options;

  double budget = 0;       ///< In seconds, like `limit`.
  double limit = 120;      ///< For building a candidate, and again for timing it.
  std::size_t memory = 0;  ///< In megabytes, for each process of a candidate; 0 for the default.
  std::size_t trials = 0;  ///< The most candidates in this run; 0 for any number.
  std::size_t jobs = 0;    ///< Builds at once; 0 for one on each core.
  bool is_guided = true;
  std::uint32_t seed = 1;
  std::string records;
  std::string plot;
};

}  // namespace lw::tuner
