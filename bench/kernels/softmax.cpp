// group: Neural networks
// sizes: 256x128 197x197 64x1024 8x32000
// peers: fast-math
// others: plain
#include <climits>
#include <stdexcept>

#include "bench/harness/problem.h"

void softmax(int rows, int n, const float* x, float* y);

void bench::define(Problem& p) {
  const int rows = p.size(0), n = p.size(1);
  const std::size_t count = std::size_t(rows) * n;
  if (count > INT_MAX) throw std::invalid_argument("the size overflows int subscripts");
  const float* x = p.input<float>(count, -8, 8);
  // The plain loop's own sum is the least accurate.
  float* y = p.output<float>(count, {.ours = 1e-6 + 1e-8 * n, .peers = 1e-6 + 1e-8 * n});
  // exp counts as one.
  p.operations = 5.0 * count;
  p.run = [=] { softmax(rows, n, x, y); };
}
