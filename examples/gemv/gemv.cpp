// y += A * x, for a row-major M x N matrix.
void gemv(int M, int N, const float* __restrict A, const float* __restrict x, float* __restrict y) {
  for (int i = 0; i < M; ++i) {
    float sum = 0.0f;
    for (int j = 0; j < N; ++j) sum += A[i * N + j] * x[j];
    y[i] += sum;
  }
}
