// Timing both versions of a file.
#pragma once

#include <map>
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
};

/// One entry for each kernel. Sizes that are not given share a power of two at which a call takes
/// well under a second. A name that no kernel has, or a value against a fact, is bad input.
std::vector<Timed> bench(const Subject& subject, const GivenSizes& given);

}  // namespace lw::runner
