// group: Neural networks
// sizes: 3072 49152 1000003
// peers: fast-math
// others: plain
#include "bench/harness/problem.h"

void gelu(std::size_t n, const float* x, float* y);

void bench::define(Problem& p) {
  const std::size_t n = p.size(0);
  const float* x = p.input<float>(n, -6, 6);
  float* y = p.output<float>(n, {.ours = 3e-7, .peers = 1e-6});
  // tanh counts as one.
  p.operations = 9.0 * n;
  p.run = [=] { gelu(n, x, y); };
}
