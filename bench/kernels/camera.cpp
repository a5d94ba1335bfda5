// group: Image pipelines
// sizes: 1536x2560
// peers: halide
// others: plain halide-adams
#include <stdexcept>

#include "bench/harness/problem.h"

#if PEER_HALIDE
#include "bench/harness/halide_image.h"
#include "pipeline.h"
#endif

void camera(int H, int W, const std::uint16_t* raw, const std::int16_t* matrix,
            const std::uint8_t* curve, std::uint8_t* out);

void bench::define(Problem& p) {
  const int H = p.size(0), W = p.size(1);
  auto* raw = p.input<std::uint16_t>((H + 8L) * (W + 8), 0, 1023);
  auto* matrix = p.input<std::int16_t>(12, -40, 200);
  auto* curve = p.input<std::uint8_t>(1024, 0, 255);
  auto* out = p.output<std::uint8_t>(3L * H * W);
  if (H % 2 != 0 || W % 2 != 0) throw std::invalid_argument("both sizes must be even");
#if PEER_HALIDE
  p.run = std::bind(halide_camera, halide_image(raw, {W + 8, H + 8}), halide_image(matrix, {4, 3}),
                    halide_image(curve, {1024}), halide_image(out, {W, H, 3}));
#else
  p.run = [=] { camera(H / 2, W / 2, raw, matrix, curve, out); };
#endif
}
