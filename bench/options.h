#pragma once

#include <string>
#include <vector>

#include "shape.h"

namespace bench {

struct Options {
  std::string module_folder;            // Holds NAME.so for each contender.
  std::vector<std::string> contenders;  // In column order.
  std::vector<Shape> shapes;
  std::vector<int> thread_counts;  // One table each.
  double seconds;                  // Timing budget for each contender and shape.
  double quantile;                 // Of the sampled rates: 0.5 is the median, 1 the best.
};

// Takes the fields above in order, lists separated by commas, as `bench/run` passes them.
// Throws std::invalid_argument, with a message for the user.
Options parse_options(const std::vector<std::string>& arguments);

}  // namespace bench
