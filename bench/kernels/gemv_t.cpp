// group: BLAS
// sizes: 100x101 300x300 3000x3000
// peers: openblas
#include "bench/harness/problem.h"

#if PEER_OPENBLAS
#include <cblas.h>
#endif

void gemv_t(int M, int N, const float* A, const float* x, float* y);

void bench::define(Problem& p) {
  const int M = p.size(0), N = p.size(1);
  auto* A = p.input<float>(1L * M * N, -1, 1);
  auto* x = p.input<float>(M, -1, 1);
  auto* y = p.updated<float>(N, -1, 1, {.ours = 1e-5, .peers = 1e-5});
  p.operations = 2.0 * M * N;
#if PEER_OPENBLAS
  p.run = [=] { cblas_sgemv(CblasRowMajor, CblasTrans, M, N, 1, A, N, x, 1, 1, y, 1); };
#else
  p.run = [=] { gemv_t(M, N, A, x, y); };
#endif
}
