// group: BLAS
// sizes: 2000 60000 8000000
// peers: openblas
#include "bench/harness/problem.h"

#if PEER_OPENBLAS
#include <cblas.h>
#endif

void axpy(int n, float a, const float* x, float* y);

void bench::define(Problem& p) {
  const int n = p.size(0);
  auto* x = p.input<float>(n, -1, 1);
  auto* y = p.updated<float>(n, -1, 1, {.ours = 1e-6, .peers = 1e-6});
  p.operations = 2.0 * n;
#if PEER_OPENBLAS
  p.run = [=] { cblas_saxpy(n, 0.3f, x, 1, y, 1); };
#else
  p.run = [=] { axpy(n, 0.3f, x, y); };
#endif
}
