// Why a scheduled kernel takes as long as it does, on this machine.
#pragma once

#include "runner/bench.h"

namespace lw::runner {

/// The least time that the original's arithmetic and its arrays allow.
struct Roofline {
  double operations = 0;  ///< In floating point, for one call; an estimate where data steers.
  double bytes = 0;       ///< Each array once.
  double arithmetic_seconds = 0;  ///< At the measured rate of independent multiply-adds.
  double memory_seconds = 0;      ///< To read as many bytes, from wherever they fit.
};

/// For the subject's first kernel, on so many threads.
Roofline measure_roofline(const Subject& subject, const GivenSizes& given, int threads);

struct HotLoop {
  double share = 0;  ///< Of the samples that fell in any innermost loop.
  Words assembly;
  std::size_t stack_accesses = 0;
  /// From llvm-mca, which takes all data to be in the nearest cache; 0 if it is not installed.
  double cycles = 0;
  Words bottlenecks;  ///< The worst first, as in "port ICXPort0: 96%".
};

/// The innermost loops in which the subject's first kernel spends its time, the hottest first.
std::vector<HotLoop> find_hot_loops(const Subject& subject, const GivenSizes& given);

}  // namespace lw::runner
