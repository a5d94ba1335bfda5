// Timing both versions of a file.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runner/subject.h"

namespace lw::runner {

/// Values for scalar parameters, by name.
using GivenSizes = std::map<std::string, double>;

struct Timing {
  double seconds = 0;  ///< The best seen, for one call.
  int threads = 1;     ///< How many ran.
};

struct Timed {
  std::string kernel;
  std::string compiler;
  std::vector<std::pair<std::string, double>> arguments;  ///< Every scalar parameter.
  Timing original;
  Timing scheduled;
  bool took_fast_path = false;
  Machine machine;
  /// Only for a GPU, where `scheduled` is the device entry and `original` is 0 if it would take
  /// long.
  std::optional<double> host_entry_seconds;
};

/// One entry for each kernel. Sizes that are not given share a power of two at which a call takes
/// well under a second. A name that no kernel has, or a value against a fact, is bad input.
std::vector<Timed> bench(const Subject& subject, const GivenSizes& given);

/// A folder that times the same calls on another machine's GPU, as files by their relative paths.
std::map<std::string, std::string> export_bench(const Subject& subject, const GivenSizes& given);

}  // namespace lw::runner
