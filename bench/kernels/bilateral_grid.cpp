// group: Image pipelines
// sizes: 1536x2560
// peers: halide
// others: plain
#include "bench/harness/problem.h"
#include "picture.h"

#if PEER_HALIDE
#include "bench/harness/halide_image.h"
#include "pipeline.h"
#endif

void bilateral_grid(int H, int W, const float* in, float* out);

void bench::define(Problem& p) {
  const int H = p.size(0), W = p.size(1);
  auto* in = bench::picture(p, H, W);
  // A fused multiply-add can put a pixel into the next bin.
  auto* out = p.output<float>(1L * H * W, {.ours = 1e-5, .peers = 5e-3});
  p.operations = 62.0 * H * W;
#if PEER_HALIDE
  p.run = std::bind(halide_bilateral_grid, halide_image(in, {W, H}), halide_image(out, {W, H}));
#else
  p.run = [=] { bilateral_grid(H, W, in, out); };
#endif
}
