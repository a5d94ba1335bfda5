// group: BLAS
// sizes: 100 301 1024
// peers: openblas
#include "bench/harness/problem.h"

#if PEER_OPENBLAS
#include <cblas.h>
#endif

void syrk(int N, int K, const float* A, float* C);

void bench::define(Problem& p) {
  const int N = p.size(0), K = p.size(1);
  auto* A = p.input<float>(1L * N * K, -1, 1);
  auto* C = p.updated<float>(1L * N * N, -1, 1, {.ours = 1e-5, .peers = 1e-5});
  p.operations = (N + 1.0) * N * K;
#if PEER_OPENBLAS
  p.run = [=] { cblas_ssyrk(CblasRowMajor, CblasLower, CblasNoTrans, N, K, 1, A, K, 1, C, N); };
#else
  p.run = [=] { syrk(N, K, A, C); };
#endif
}
