// Compiling both versions of a file under sanitizers, and comparing them on generated inputs.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "runner/gpu/export.h"
#include "runner/judge.h"
#include "runner/subject.h"

namespace lw::runner {

struct Verified {
  std::string kernel;
  std::string compiler;
  std::size_t inputs = 0;            ///< On which both versions ran and agreed.
  std::size_t fast_path = 0;         ///< Those of them that took the new code.
  std::size_t overlapping = 0;       ///< Those of them with overlapping arrays.
  std::size_t skipped = 0;           ///< On which the original is undefined, or that are too large.
  std::size_t branches = 0;          ///< Loop bodies and arms of ifs in the scheduled kernel.
  std::size_t branches_reached = 0;  ///< Judging by the sizes; data may decide otherwise.
  Tally elements;
  std::vector<Machine> machines;  ///< The scheduled version ran on each.
  bool has_address_sanitizer = false;
  bool passed_nvcc = false;
  std::size_t fallbacks =
      0;  ///< Inputs that also ran without a GPU, and with too little of its memory.
};

/// One entry for each kernel. A difference, a fault or a fast path that never ran is thrown as
/// unsafe; a kernel for which too few valid inputs can be made, as unsupported. For a GPU,
/// `exported` may ask for a folder that repeats the comparison elsewhere.
std::vector<Verified> verify(const Subject& subject, gpu::Folder* exported = nullptr);

}  // namespace lw::runner
