#pragma once

#include <cmath>

#include "bench/harness/problem.h"

namespace bench {

// A gray input in [0, 1] whose neighbouring pixels are alike, as a photograph's are: waves of
// brightness, with noise.
inline float* picture(Problem& p, int H, int W) {
  float* pixels = p.input<float>(1L * H * W, 0, 0.15);
  std::vector<float> across(W);
  for (int x = 0; x < W; ++x) across[x] = std::sin(0.02f * float(x));
  for (int y = 0; y < H; ++y) {
    const float down = std::cos(0.03f * float(y));
    for (int x = 0; x < W; ++x) pixels[1L * y * W + x] += 0.42f + 0.4f * down * across[x];
  }
  return pixels;
}

}  // namespace bench
