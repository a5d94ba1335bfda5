// group: Stencils and graphs
// sizes: 100x16 2000x8
// peers: plain polly-omp
#include "bench/harness/graph.h"

void pagerank(int rounds, int n, const int* first, const int* target, float* rank);

void bench::define(Problem& p) {
  const Graph graph = random_graph(p);
  auto* rank = p.updated<float>(graph.vertices, 0.5, 1, {.ours = 1e-5, .peers = 1e-5});
  p.run = [=] { pagerank(2, graph.vertices, graph.first, graph.target, rank); };
}
