// group: Image pipelines
// sizes: 1536x2560
// peers: halide
// others: plain halide-adams
#include "bench/harness/problem.h"

#if PEER_HALIDE
#include "bench/harness/halide_image.h"
#include "pipeline.h"
#endif

void unsharp(int H, int W, const float* in, float* out);

void bench::define(Problem& p) {
  const int H = p.size(0), W = p.size(1);
  auto* in = p.input<float>(3L * H * W, 0.1, 1);
  auto* out = p.output<float>(3L * H * W, {.ours = 1e-5, .peers = 1e-5});
  p.operations = 31.0 * H * W;
#if PEER_HALIDE
  p.run = std::bind(halide_unsharp, halide_image(in, {W, H, 3}), halide_image(out, {W, H, 3}));
#else
  p.run = [=] { unsharp(H, W, in, out); };
#endif
}
