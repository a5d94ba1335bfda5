// What could be done with each loop of a nest, judged quickly and without a target.
#pragma once

#include <string>
#include <vector>

#include "checker/solver.h"
#include "ir/kernel.h"

namespace lw::engine {

/// Only a schedule proves anything: a loop that is not promised here may still be accepted.
struct Prospect {
  ir::Stmt loop;
  int depth = 0;  ///< In its nest.
  bool parallel = false;
  bool vector = false;  ///< Only ever true of an innermost loop.

  std::vector<ir::OptIn> parallel_needs;
  std::vector<ir::OptIn> vector_needs;
  std::vector<std::string> reductions;    ///< The buffers that need partial results.
  std::vector<std::string> temporaries;   ///< The scalars that need a copy for each iteration.
  std::vector<std::string> dependences;   ///< The buffers that may order its iterations.
  std::vector<std::string> scalar_calls;  ///< Its functions that have no vector form.
};

/// For the loop `nest` of a prepared kernel and each loop inside it, in source order.
std::vector<Prospect> prospects_of(const ir::Kernel& kernel, ir::StmtId nest,
                                   checker::Solver& solver);

}  // namespace lw::engine
