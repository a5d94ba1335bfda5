// A random graph in compressed rows, for the kernels that walk one.
#pragma once

#include <cmath>

#include "bench/harness/problem.h"

namespace bench {

struct Graph {
  int vertices;
  int edges;
  int* first;
  int* target;
};

// The sizes are the vertices, in thousands, and the mean degree. Degrees fall off exponentially,
// and targets are uniform.
inline Graph random_graph(Problem& p) {
  const int vertices = 1000 * p.size(0);
  const int edges = vertices * p.size(1);
  constexpr int kSteps = 1 << 20;
  const Graph graph{vertices, edges, p.input<int>(vertices + 1L, 1, kSteps),
                    p.input<int>(edges, 0, vertices - 1)};
  double end = 0;
  for (int u = 0; u <= vertices; ++u) {
    const double degree = -std::log(static_cast<double>(graph.first[u]) / kSteps) * p.size(1);
    graph.first[u] = end < edges ? static_cast<int>(end) : edges;
    end += degree;
  }
  return graph;
}

}  // namespace bench
