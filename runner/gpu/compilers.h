// Building CUDA source for a GPU, or for its emulation.
#pragma once

#include <string>

#include "runner/process.h"
#include "runner/words.h"

namespace lw::runner::gpu {

/// $NVCC, else nvcc if it is on PATH, else nothing. An empty $NVCC hides it.
Words find_nvcc();

/// The name of the first GPU if it runs code for this capability, and otherwise nothing.
std::string find_gpu(int capability);

/// Of flags for GCC and for nvcc, those that change what a source means or name a library, as nvcc
/// takes them.
Words nvcc_flags(const Words& flags);

struct EmulatedBuild {
  Words compiler;
  int capability = 80;
  std::string name;    ///< Of the executable, in the workspace.
  std::string source;  ///< A path.
  Words flags;         ///< As for `nvcc_flags`.
  Words objects;
};

Exit build_emulated(const Workspace& workspace, const EmulatedBuild& build);

/// Does as nvcc would with these arguments, for the emulation. They name the executable with -o.
void stand_in_for_nvcc(const Words& arguments);

}  // namespace lw::runner::gpu
