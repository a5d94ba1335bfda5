// group: BLAS
// sizes: 2000 60000 8000000
// peers: openblas
#include "bench/harness/problem.h"

#if PEER_OPENBLAS
#include <cblas.h>
#endif

float dot(int n, const float* x, const float* y);

void bench::define(Problem& p) {
  const int n = p.size(0);
  auto* x = p.input<float>(n, 0, 1);
  auto* y = p.input<float>(n, 0, 1);
  auto* sum = p.output<float>(1, {.ours = 2e-2, .peers = 2e-2});
  p.operations = 2.0 * n;
#if PEER_OPENBLAS
  p.run = [=] { *sum = cblas_sdot(n, x, 1, y, 1); };
#else
  p.run = [=] { *sum = dot(n, x, y); };
#endif
}
