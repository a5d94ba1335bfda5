// y += transpose(A) * x, for a row-major M x N matrix.
void gemv_t(int M, int N, const float* __restrict A, const float* __restrict x,
            float* __restrict y) {
  for (int i = 0; i < M; ++i)
    for (int j = 0; j < N; ++j) y[j] += A[i * N + j] * x[i];
}
