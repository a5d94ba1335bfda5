#include <loopwright.h>

// C += A * B, all row-major.
void dgemm(int M, int N, int K, const double* __restrict A, const double* __restrict B,
           double* __restrict C) {
  lw::shape(A, M, K);
  lw::shape(B, K, N);
  lw::shape(C, M, N);
  for (int i = 0; i < M; ++i)
    for (int j = 0; j < N; ++j)
      for (int k = 0; k < K; ++k)
        C[i * N + j] += A[i * K + k] * B[k * N + j];
}
