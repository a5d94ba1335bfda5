// Timing the entries of a CUDA file.
#pragma once

#include <vector>

#include "runner/bench.h"
#include "runner/contents.h"
#include "runner/extents.h"
#include "runner/gpu/export.h"

namespace lw::runner::gpu {

struct TimedCall {
  const ir::Kernel* kernel = nullptr;
  Arguments arguments;
  std::vector<Contents> contents;
  std::vector<Extent> extents;
  bool times_original = false;  ///< It may take too long on a CPU.
};

/// Fills in all of each report but its arguments.
std::vector<Timed> time_calls(const Subject& subject, const std::vector<TimedCall>& calls);

Folder export_calls(const Subject& subject, const std::vector<TimedCall>& calls);

}  // namespace lw::runner::gpu
