#include <cmath>

// Layer normalization: each row gets mean 0 and variance 1, then a gain and a bias.
void layernorm(int rows, int n, const float* __restrict x, const float* __restrict gain,
               const float* __restrict bias, float* __restrict y) {
  for (int r = 0; r < rows; ++r) {
    float sum = 0.0f;
    for (int i = 0; i < n; ++i) sum += x[r * n + i];
    const float mean = sum / static_cast<float>(n);
    float squares = 0.0f;
    for (int i = 0; i < n; ++i) squares += (x[r * n + i] - mean) * (x[r * n + i] - mean);
    const float scale = 1.0f / std::sqrt(squares / static_cast<float>(n) + 1e-5f);
    for (int i = 0; i < n; ++i) y[r * n + i] = (x[r * n + i] - mean) * scale * gain[i] + bias[i];
  }
}
