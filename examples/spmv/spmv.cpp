// y = A * x, for A in compressed rows: row i has the entries first[i] .. first[i + 1].
void spmv(int rows, const int* __restrict first, const int* __restrict column,
          const float* __restrict value, const float* __restrict x, float* __restrict y) {
  for (int i = 0; i < rows; ++i) {
    float sum = 0.0f;
    for (int e = first[i]; e < first[i + 1]; ++e) sum += value[e] * x[column[e]];
    y[i] = sum;
  }
}
