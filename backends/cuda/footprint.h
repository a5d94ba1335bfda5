// Exactly which elements of an array the host entry may copy in, and must copy out.
#pragma once

#include "backends/cuda/program.h"

namespace lw::backends::cuda {

/// Its blocks are host code that calls `visit(first, count)` for runs of elements. They are slices
/// of the original, so they read only what it reads.
struct Footprint {
  ir::Sym array;
  bool has_shape = false;  ///< All of its declared shape may be read.
  ir::Block accessed;      ///< What the original accesses beyond that.
  bool is_copied_in = false;
  bool is_written = false;
  /// What the original writes. Nothing if only running it can tell: then the elements that change
  /// are copied out.
  std::optional<ir::Block> written;
};

/// The name that the blocks call.
constexpr std::string_view kVisit = "lw_visit";

/// One for each array that the scheduled code uses. Refuses if one cannot be found.
std::vector<Footprint> find_footprints(const Program& program, checker::Solver& solver);

/// The arrays whose values decide which elements the code visits.
std::vector<ir::Sym> deciding_arrays(const ir::Block& runs);

}  // namespace lw::backends::cuda
