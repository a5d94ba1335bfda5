// group: BLAS
// sizes: 2000 60000 8000000
// peers: openblas
#include "bench/harness/problem.h"

#if PEER_OPENBLAS
#include <cblas.h>
#endif

float nrm2(int n, const float* x);

void bench::define(Problem& p) {
  const int n = p.size(0);
  auto* x = p.input<float>(n, -1, 1);
  auto* norm = p.output<float>(1, {.ours = 1e-6, .peers = 1e-6});
  p.operations = 2.0 * n;
  p.peak_factor = 0.5;
#if PEER_OPENBLAS
  p.run = [=] { *norm = cblas_snrm2(n, x, 1); };
#else
  p.run = [=] { *norm = nrm2(n, x); };
#endif
}
