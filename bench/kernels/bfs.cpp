// group: Stencils and graphs
// sizes: 100x16 2000x8
// peers: plain polly-omp
#include <algorithm>

#include "bench/harness/graph.h"

void bfs(int n, int edges, int depth, const int* first, const int* target,
         const std::uint8_t* in_frontier, int* distance);

// A middle step: a quarter of the vertices are the frontier, and half are not yet reached.
void bench::define(Problem& p) {
  constexpr int kDepth = 3;
  const Graph graph = random_graph(p);
  const int n = graph.vertices;
  auto* in_frontier = p.input<std::uint8_t>(n, 1, 4);
  auto* before = p.scratch<int>(n);
  auto* distance = p.updated<int>(n, 0, 0);
  for (int u = 0; u < n; ++u) {
    before[u] = in_frontier[u] < kDepth ? in_frontier[u] : n;
    in_frontier[u] = in_frontier[u] == kDepth - 1 ? 1 : 0;
  }
  p.restore = [=] { std::copy_n(before, n, distance); };
  p.restore();
  p.run = [=] { bfs(n, graph.edges, kDepth, graph.first, graph.target, in_frontier, distance); };
}
