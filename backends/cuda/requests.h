// The addresses that a launch's warps send to memory, for given sizes. Long loops are sampled.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "backends/cuda/traffic.h"
#include "ir/traverse.h"

namespace lw::backends::cuda {

/// One execution by a warp, or for a tile by its team.
struct Request {
  struct Element {
    int lane = 0;
    std::int64_t offset = 0;  ///< In elements from the start of the buffer.
  };
  std::vector<Element> elements;  ///< Never empty.
  std::int64_t row_length = 1;    ///< The buffer's last extent.
  double weight = 0;              ///< How many executions it stands for.
  bool has_addresses = true;      ///< False if they depend on data.
  /// False if a condition or a bound depends on data. It is then taken to run once.
  bool is_sure = true;
};

/// `sizes` gives each parameter a constant.
void sample_requests(const Traffic& traffic, std::int64_t block_threads,
                     const ir::Substitution& sizes,
                     const std::function<void(const Request&)>& visit);

/// How often the innermost body on the path runs.
double count_executions(const ir::Path& path, const ir::Substitution& sizes);

}  // namespace lw::backends::cuda
