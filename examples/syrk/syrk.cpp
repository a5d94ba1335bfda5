#include <loopwright.h>

// The lower triangle of C += A * transpose(A), for a row-major N x K matrix A.
void syrk(int N, int K, const float* __restrict A, float* __restrict C) {
  lw::shape(A, N, K);
  lw::shape(C, N, N);
  for (int i = 0; i < N; ++i)
    for (int j = 0; j <= i; ++j)
      for (int k = 0; k < K; ++k) C[i * N + j] += A[i * K + k] * A[j * K + k];
}
