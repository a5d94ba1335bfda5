// group: BLAS
// sizes: 100 301 1024
// peers: openblas
#include "bench/harness/problem.h"

#if PEER_OPENBLAS
#include <cblas.h>
#endif

void trsm(int M, int N, const float* L, float* B);

void bench::define(Problem& p) {
  const int M = p.size(0), N = p.size(1);
  // Near the identity, so that solving again and again keeps the numbers in range.
  auto* L = p.input<float>(1L * M * M, -1e-6, 1e-6);
  for (long i = 0; i < M; ++i) L[i * M + i] = i % 2 == 0 ? 1 : -1;
  auto* B = p.updated<float>(1L * M * N, -1, 1, {.ours = 1e-6, .peers = 5e-6});
  p.operations = 1.0 * M * M * N;
#if PEER_OPENBLAS
  p.run = [=] {
    cblas_strsm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, M, N, 1, L, M, B,
                N);
  };
#else
  p.run = [=] { trsm(M, N, L, B); };
#endif
}
