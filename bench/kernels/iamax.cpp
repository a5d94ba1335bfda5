// group: BLAS
// sizes: 2000 60000 8000000
// peers: openblas
#include "bench/harness/problem.h"

#if PEER_OPENBLAS
#include <cblas.h>
#endif

int iamax(int n, const float* x);

void bench::define(Problem& p) {
  const int n = p.size(0);
  auto* x = p.input<float>(n, -1, 1);
  auto* place = p.output<int>(1);
#if PEER_OPENBLAS
  p.run = [=] { *place = static_cast<int>(cblas_isamax(n, x, 1)); };
#else
  p.run = [=] { *place = iamax(n, x); };
#endif
}
