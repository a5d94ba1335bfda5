// group: Neural networks
// sizes: 256x128 64x768 16x4096 512x1024
// peers: fast-math
// others: plain
#include <climits>
#include <stdexcept>

#include "bench/harness/problem.h"

void layernorm(int rows, int n, const float* x, const float* gain, const float* bias, float* y);

void bench::define(Problem& p) {
  const int rows = p.size(0), n = p.size(1);
  const std::size_t count = std::size_t(rows) * n;
  if (count > INT_MAX) throw std::invalid_argument("the size overflows int subscripts");
  const float* x = p.input<float>(count, -2, 3);
  const float* gain = p.input<float>(n, 0.5, 1.5);
  const float* bias = p.input<float>(n, -1, 1);
  float* y = p.output<float>(count, {.ours = 1e-5, .peers = 1e-5});
  p.operations = 8.0 * count;
  p.run = [=] { layernorm(rows, n, x, gain, bias, y); };
}
