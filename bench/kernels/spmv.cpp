// group: Stencils and graphs
// sizes: 100x16 2000x8
// peers: plain polly-omp
#include "bench/harness/graph.h"

void spmv(int rows, const int* first, const int* column, const float* value, const float* x,
          float* y);

void bench::define(Problem& p) {
  const Graph a = random_graph(p);
  auto* value = p.input<float>(a.edges, -1, 1);
  auto* x = p.input<float>(a.vertices, -1, 1);
  auto* y = p.output<float>(a.vertices, {.peers = 1e-5});
  p.run = [=] { spmv(a.vertices, a.first, a.target, value, x, y); };
}
