// A graph in compressed rows, for the drivers of the examples that walk one.
#pragma once

#include <random>
#include <vector>

/// Degrees are 0 or powers of two, so that dividing by one is exact.
struct RandomGraph {
  std::vector<int> first = {0};
  std::vector<int> target;

  RandomGraph(int vertices, std::minstd_rand& random) {
    for (int u = 0; u < vertices; ++u) {
      for (int edges = (1 << random() % 6) / 2; edges > 0; --edges)
        target.push_back(static_cast<int>(random() % vertices));
      first.push_back(static_cast<int>(target.size()));
    }
  }
};
