#pragma once

#include <deque>
#include <vector>

#include "operands.h"
#include "options.h"
#include "shape.h"
#include "worker.h"

namespace bench {

// Each worker's GFLOP/s on `shape`. The workers take short turns, so that a change in the
// machine's load or clock falls on all alike. Throws if one computes a wrong product.
std::vector<double> measure(std::deque<Worker>& workers, Operands& operands, Shape shape,
                            const Options& options);

}  // namespace bench
