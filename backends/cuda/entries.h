// The ways into a function that is scheduled for a GPU. docs/cuda.md describes them.
#pragma once

#include "backends/changes.h"
#include "backends/excerpt.h"
#include "backends/prelude.h"

namespace lw::backends::cuda {

/// All formatted.
struct Entries {
  std::string banner;
  std::string code;    ///< For the function's body, with a fallback's mark.
  std::string beside;  ///< The functions that follow it.
};

/// The kernels and all else that these need go into `prelude`.
Entries print_entries(const Change& change, const Excerpt& excerpt, const Formatter& formatter,
                      checker::Solver& solver, const PrintOptions& options, Prelude& prelude);

std::vector<std::string> nvcc_flags(const ir::Target& target, bool has_threads);

}  // namespace lw::backends::cuda
