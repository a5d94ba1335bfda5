// group: Image pipelines
// sizes: 1536x2560
// peers: halide halide-stock
// others: plain halide-adams
#include "bench/harness/problem.h"

#if PEER_HALIDE
#include "bench/harness/halide_image.h"
#include "pipeline.h"
#endif

void blur(int H, int W, const std::uint16_t* in, std::uint16_t* out);

void bench::define(Problem& p) {
  const int H = p.size(0), W = p.size(1);
  auto* in = p.input<std::uint16_t>((H + 2L) * (W + 2), 0, 4095);
  auto* out = p.output<std::uint16_t>(1L * H * W);
#if PEER_HALIDE
  p.run = std::bind(halide_blur, halide_image(in, {W + 2, H + 2}), halide_image(out, {W, H}));
#else
  p.run = [=] { blur(H, W, in, out); };
#endif
}
