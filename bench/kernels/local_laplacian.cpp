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

void local_laplacian(int H, int W, float amount, const float* in, float* out);

void bench::define(Problem& p) {
  const int H = p.size(0), W = p.size(1);
  auto* in = bench::picture(p, H, W);
  auto* out = p.output<float>(1L * H * W, {.ours = 1e-5, .peers = 1e-5});
  p.operations = 400.0 * H * W;  // An exponential counts as 12.
#if PEER_HALIDE
  p.run =
      std::bind(halide_local_laplacian, 2.0f, halide_image(in, {W, H}), halide_image(out, {W, H}));
#else
  p.run = [=] { local_laplacian(H, W, 2.0f, in, out); };
#endif
}
