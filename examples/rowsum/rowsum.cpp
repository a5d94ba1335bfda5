// The sum of each row.
void rowsum(int rows, int n, const float* __restrict x, float* __restrict sums) {
  for (int r = 0; r < rows; ++r) {
    float sum = 0.0f;
    for (int i = 0; i < n; ++i) sum += x[r * n + i];
    sums[r] = sum;
  }
}
