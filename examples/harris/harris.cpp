#include <loopwright.h>

#include <vector>

// Sobel's derivative at `p` in the direction `along`.
static float sobel(const float* p, int along, int across) {
  return (p[along - across] - p[-along - across] + 2.0f * (p[along] - p[-along]) +
          (p[along + across] - p[-along + across])) * 0.125f;
}

// The Harris corner response of an image with three colour planes and a border of two pixels.
void harris(int H, int W, const float* __restrict in, float* __restrict out) {
  lw::assume(H >= 0 && W >= 0);
  lw::shape(in, 3, H + 4, W + 4);
  std::vector<float> gray((H + 4) * (W + 4)), gx((H + 2) * (W + 2)), gy((H + 2) * (W + 2));
  const int plane = (H + 4) * (W + 4);
  for (int y = 0; y < H + 4; ++y)
    for (int x = 0; x < W + 4; ++x) {
      const int at = y * (W + 4) + x;
      gray[at] = 0.299f * in[at] + 0.587f * in[plane + at] + 0.114f * in[2 * plane + at];
    }

  for (int y = 0; y < H + 2; ++y)
    for (int x = 0; x < W + 2; ++x)
      gx[y * (W + 2) + x] = sobel(&gray[(y + 1) * (W + 4) + x + 1], 1, W + 4);
  for (int y = 0; y < H + 2; ++y)
    for (int x = 0; x < W + 2; ++x)
      gy[y * (W + 2) + x] = sobel(&gray[(y + 1) * (W + 4) + x + 1], W + 4, 1);

  for (int y = 0; y < H; ++y)
    for (int x = 0; x < W; ++x) {
      float xx = 0.0f, yy = 0.0f, xy = 0.0f;
      for (int dy = 0; dy < 3; ++dy)
        for (int dx = 0; dx < 3; ++dx) {
          const float a = gx[(y + dy) * (W + 2) + x + dx], b = gy[(y + dy) * (W + 2) + x + dx];
          xx += a * a;
          yy += b * b;
          xy += a * b;
        }
      const float trace = xx + yy;
      out[y * W + x] = xx * yy - xy * xy - 0.04f * trace * trace;
    }
}
