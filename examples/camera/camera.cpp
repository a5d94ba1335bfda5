#include <loopwright.h>

#include <algorithm>
#include <cstdint>
#include <vector>

static std::uint16_t mean(std::uint16_t a, std::uint16_t b) { return (a + b + 1) / 2; }

// The mean of the two samples on either side of `p`, and of the four in two such directions.
static std::uint16_t between(const std::uint16_t* p, int step) { return mean(p[-step], p[step]); }
static std::uint16_t among(const std::uint16_t* p, int step, int other) {
  return mean(between(p, step), between(p, other));
}

// Develops H x W quads of 10-bit samples (red, green; green, blue), with a border of four samples,
// into three planes of 2H x 2W bytes. `matrix` has 8 bits of fraction, and ends in an offset.
void camera(int H, int W, const std::uint16_t* __restrict raw,
            const std::int16_t* __restrict matrix, const std::uint8_t* __restrict curve,
            std::uint8_t* __restrict out) {
  lw::assume(H >= 0 && W >= 0);
  lw::shape(raw, 2 * H + 8, 2 * W + 8);
  lw::shape(matrix, 3, 4);
  lw::shape(curve, 1024);
  lw::range(raw, 0, 1023);
  const int row = 2 * W + 4, plane = 4 * H * W;
  std::vector<std::uint16_t> clean((2 * H + 4) * row), rgb(3 * plane);

  // A hot pixel is brighter than all its neighbours of the same colour.
  for (int y = 0; y < 2 * H + 4; ++y)
    for (int x = 0; x < row; ++x) {
      const int step = 2 * (row + 4);
      const std::uint16_t* p = raw + (y + 2) * (row + 4) + x + 2;
      clean[y * row + x] =
          std::min(p[0], std::max(std::max(p[-2], p[2]), std::max(p[-step], p[step])));
    }

  // Bilinear demosaicing.
  for (int y = 0; y < H; ++y)
    for (int x = 0; x < W; ++x) {
      const std::uint16_t* top = &clean[(2 * y + 2) * row + 2 * x + 2];
      const std::uint16_t* bottom = top + row;
      std::uint16_t* red = &rgb[2 * y * 2 * W + 2 * x];
      std::uint16_t* green = red + plane;
      std::uint16_t* blue = green + plane;
      red[0] = top[0];
      red[1] = between(top + 1, 1);
      red[2 * W] = between(bottom, row);
      red[2 * W + 1] = among(bottom + 1, row - 1, row + 1);
      green[0] = among(top, 1, row);
      green[1] = top[1];
      green[2 * W] = bottom[0];
      green[2 * W + 1] = among(bottom + 1, 1, row);
      blue[0] = among(top, row - 1, row + 1);
      blue[1] = between(top + 1, row);
      blue[2 * W] = between(bottom, 1);
      blue[2 * W + 1] = bottom[1];
    }

  // Colour correction and the tone curve.
  for (int c = 0; c < 3; ++c)
    for (int y = 0; y < 2 * H; ++y)
      for (int x = 0; x < 2 * W; ++x) {
        const std::int16_t* m = matrix + 4 * c;
        const std::uint16_t* p = &rgb[y * 2 * W + x];
        const int mixed = (m[0] * p[0] + m[1] * p[plane] + m[2] * p[2 * plane] + m[3]) >> 8;
        const std::uint16_t tone = std::clamp(mixed, 0, 1023);
        out[c * plane + y * 2 * W + x] = curve[tone];
      }
}
