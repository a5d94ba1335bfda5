#include <loopwright.h>

// Solves L * X = B by forward substitution, and leaves X in B. L is lower triangular.
void trsm(int M, int N, const float* __restrict L, float* __restrict B) {
  lw::shape(L, M, M);
  lw::shape(B, M, N);
  for (int i = 0; i < M; ++i)
    for (int j = 0; j < N; ++j) {
      float sum = B[i * N + j];
      for (int k = 0; k < i; ++k) sum -= L[i * M + k] * B[k * N + j];
      B[i * N + j] = sum / L[i * M + i];
    }
}
