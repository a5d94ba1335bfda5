// group: Stencils and graphs
// sizes: 4000x16 8192x8
// peers: plain polly-omp
#include "bench/harness/problem.h"

void jacobi(int steps, int n, float* a, float* b);

void bench::define(Problem& p) {
  const int n = p.size(0), steps = p.size(1);
  auto* a = p.updated<float>(1L * n * n, 1, 2);
  auto* b = p.updated<float>(1L * n * n, 1, 2);
  p.operations = 10.0 * steps * n * n;
  p.run = [=] { jacobi(steps, n, a, b); };
}
