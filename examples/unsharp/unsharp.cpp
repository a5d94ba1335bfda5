#include <loopwright.h>

#include <algorithm>
#include <vector>

// A Gaussian of width 1.5, at the distances 0 to 3.
constexpr float kGaussian[4] = {0.2707f, 0.2167f, 0.1113f, 0.0366f};

// Sharpens the luminance of an image with three colour planes. Its edges repeat.
void unsharp(int H, int W, const float* __restrict in, float* __restrict out) {
  lw::assume(H >= 0 && W >= 0);
  lw::shape(in, 3, H, W);
  std::vector<float> gray(H * W), down(H * W), gain(H * W);
  for (int y = 0; y < H; ++y)
    for (int x = 0; x < W; ++x)
      gray[y * W + x] = 0.299f * in[y * W + x] + 0.587f * in[(H + y) * W + x] +
                        0.114f * in[(2 * H + y) * W + x];

  for (int y = 0; y < H; ++y)
    for (int x = 0; x < W; ++x) {
      float sum = kGaussian[0] * gray[y * W + x];
      for (int d = 1; d <= 3; ++d)
        sum += kGaussian[d] *
               (gray[std::max(y - d, 0) * W + x] + gray[std::min(y + d, H - 1) * W + x]);
      down[y * W + x] = sum;
    }

  for (int y = 0; y < H; ++y)
    for (int x = 0; x < W; ++x) {
      float sum = kGaussian[0] * down[y * W + x];
      for (int d = 1; d <= 3; ++d)
        sum += kGaussian[d] *
               (down[y * W + std::max(x - d, 0)] + down[y * W + std::min(x + d, W - 1)]);
      gain[y * W + x] = (2.0f * gray[y * W + x] - sum) / gray[y * W + x];
    }

  for (int c = 0; c < 3; ++c)
    for (int y = 0; y < H; ++y)
      for (int x = 0; x < W; ++x)
        out[(c * H + y) * W + x] = gain[y * W + x] * in[(c * H + y) * W + x];
}
