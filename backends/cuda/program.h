// A function that is scheduled for a GPU, in the form that is printed.
#pragma once

#include <set>

#include "backends/region.h"
#include "checker/context.h"

namespace lw::backends::cuda {

/// The region of all that the function does, since its device entry must do all of it. Refuses a
/// function that cannot have one.
Region whole_function(const Scheduled& kernel);

/// Code outside its launches touches nothing but scalars that stay on the host.
struct Program {
  /// Its arrays are flat pointers. Each launch has a grid of at most three independent extents.
  ir::Kernel kernel;
  ir::Block original;  ///< On the same parameters.
  /// The last parameter, an array of one element, if the function returns a value; else null.
  ir::Sym result;
  std::set<ir::Sym> scratch;  ///< The locals that are declared on the host and live on the device.
};

Program lower(const Scheduled& kernel, const Region& region, checker::Solver& solver);

/// Calls `visit` with each outermost loop over blocks, and the statements around it.
void for_each_launch(const ir::Block& block,
                     const std::function<void(const ir::Stmt&, const ir::Path&)>& visit,
                     const ir::Path& path = {});

/// Whether a loop inside `launch` is short, and its counter chooses among registers, so that the
/// compiler is told to unroll it to keep them out of memory.
bool is_unrolled(const ir::For& loop, const ir::Block& launch);

}  // namespace lw::backends::cuda
