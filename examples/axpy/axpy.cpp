// y += a * x
void axpy(int n, float a, const float* __restrict x, float* __restrict y) {
  for (int i = 0; i < n; ++i) y[i] += a * x[i];
}
