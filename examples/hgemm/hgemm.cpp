#include <loopwright.h>

// C = A * B, all row-major, summed in single precision.
void hgemm(int M, int N, int K, const _Float16* __restrict A, const _Float16* __restrict B,
           float* __restrict C) {
  lw::shape(A, M, K);
  lw::shape(B, K, N);
  lw::shape(C, M, N);
  for (int i = 0; i < M; ++i)
    for (int j = 0; j < N; ++j) {
      float sum = 0;
      for (int k = 0; k < K; ++k) sum += float(A[i * K + k]) * float(B[k * N + j]);
      C[i * N + j] = sum;
    }
}

// C = max(A * B + bias, 0), with one bias for each column.
void hgemm_bias_relu(int M, int N, int K, const _Float16* __restrict A,
                     const _Float16* __restrict B, const float* __restrict bias,
                     float* __restrict C) {
  lw::shape(A, M, K);
  lw::shape(B, K, N);
  lw::shape(bias, N);
  lw::shape(C, M, N);
  for (int i = 0; i < M; ++i)
    for (int j = 0; j < N; ++j) {
      float sum = 0;
      for (int k = 0; k < K; ++k) sum += float(A[i * K + k]) * float(B[k * N + j]);
      const float biased = sum + bias[j];
      C[i * N + j] = biased > 0 ? biased : 0;
    }
}
