// group: Stencils and graphs
// sizes: 4000x256 4000x4
// peers: plain polly-omp
#include "bench/harness/problem.h"

void histogram(std::ptrdiff_t n, const std::uint8_t* pixels, std::uint32_t* counts);

// The sizes are the pixels, in thousands, and how many values occur: noise, or a flat image.
void bench::define(Problem& p) {
  const std::ptrdiff_t n = 1000L * p.size(0);
  auto* pixels = p.input<std::uint8_t>(n, 0, p.size(1) - 1);
  auto* counts = p.updated<std::uint32_t>(256, 0, 9);
  p.run = [=] { histogram(n, pixels, counts); };
}
