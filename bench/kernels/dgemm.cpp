// group: BLAS
// sizes: 100 301 768
// peers: openblas
#include "bench/harness/problem.h"

#if PEER_OPENBLAS
#include <cblas.h>
#endif

void dgemm(int M, int N, int K, const double* A, const double* B, double* C);

void bench::define(Problem& p) {
  const int M = p.size(0), N = p.size(1), K = p.size(2);
  auto* A = p.input<double>(1L * M * K, -1, 1);
  auto* B = p.input<double>(1L * K * N, -1, 1);
  auto* C = p.updated<double>(1L * M * N, -1, 1, {.ours = 1e-13, .peers = 1e-13});
  p.operations = 2.0 * M * N * K;
  p.peak_factor = 0.5;
#if PEER_OPENBLAS
  p.run = [=] {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, M, N, K, 1, A, K, B, N, 1, C, N);
  };
#else
  p.run = [=] { dgemm(M, N, K, A, B, C); };
#endif
}
