#include <loopwright.h>

#include <algorithm>
#include <vector>

constexpr int kCell = 8;             // Pixels across a cell of the grid.
constexpr int kLevels = 10;          // Steps of brightness from 0 to 1.
constexpr int kDepth = kLevels + 2;  // Planes that a pixel can fall between.

static float blur(const float* p, int step) {
  return p[0] + p[4 * step] + 4.0f * (p[step] + p[3 * step]) + 6.0f * p[2 * step];
}

// Smooths a gray image but not its edges, by Chen, Paris and Durand's bilateral grid. The grid has
// a stack of planes for sums and one for counts, and two more cells on each side for its blur.
void bilateral_grid(int H, int W, const float* __restrict in, float* __restrict out) {
  lw::assume(H >= 1 && W >= 1);
  lw::shape(in, H, W);
  lw::range(in, 0, 1);
  const int h = (H - 1) / kCell + 2, w = (W - 1) / kCell + 2, plane = (h + 4) * (w + 4);
  std::vector<float> grid(2 * (kDepth + 4) * plane), deep(2 * kDepth * plane);
  std::vector<float> wide(2 * kDepth * (h + 4) * w), smooth(2 * kDepth * h * w);

  for (int y = 0; y < h + 4; ++y)
    for (int x = 0; x < w + 4; ++x)
      for (int dy = 0; dy < kCell; ++dy)
        for (int dx = 0; dx < kCell; ++dx) {
          const int row = std::clamp((y - 2) * kCell + dy - kCell / 2, 0, H - 1);
          const int column = std::clamp((x - 2) * kCell + dx - kCell / 2, 0, W - 1);
          const float v = in[row * W + column];
          const int bin = std::clamp(static_cast<int>(v * kLevels + 0.5f), 0, kLevels) + 2;
          grid[bin * plane + y * (w + 4) + x] += v;
          grid[(kDepth + 4 + bin) * plane + y * (w + 4) + x] += 1.0f;
        }

  for (int c = 0; c < 2; ++c)
    for (int z = 0; z < kDepth; ++z)
      for (int y = 0; y < h + 4; ++y)
        for (int x = 0; x < w + 4; ++x)
          deep[(c * kDepth + z) * plane + y * (w + 4) + x] =
              blur(&grid[(c * (kDepth + 4) + z) * plane + y * (w + 4) + x], plane);
  for (int p = 0; p < 2 * kDepth; ++p)
    for (int y = 0; y < h + 4; ++y)
      for (int x = 0; x < w; ++x)
        wide[(p * (h + 4) + y) * w + x] = blur(&deep[p * plane + y * (w + 4) + x], 1);
  for (int p = 0; p < 2 * kDepth; ++p)
    for (int y = 0; y < h; ++y)
      for (int x = 0; x < w; ++x)
        smooth[(p * h + y) * w + x] = blur(&wide[(p * (h + 4) + y) * w + x], w);

  for (int y = 0; y < H; ++y)
    for (int x = 0; x < W; ++x) {
      const float height = in[y * W + x] * kLevels;
      const int level = std::clamp(static_cast<int>(height), 0, kLevels);
      const float up = height - level;
      const float down = y % kCell * (1.0f / kCell), right = x % kCell * (1.0f / kCell);
      const float by_z[2] = {1 - up, up}, by_y[2] = {1 - down, down}, by_x[2] = {1 - right, right};
      float sum = 0.0f, count = 0.0f;
      for (int dz = 0; dz < 2; ++dz)
        for (int dy = 0; dy < 2; ++dy)
          for (int dx = 0; dx < 2; ++dx) {
            const float* cell = &smooth[(y / kCell + dy) * w + x / kCell + dx];
            const float weight = by_y[dy] * by_x[dx] * by_z[dz];
            sum += weight * cell[(level + dz) * h * w];
            count += weight * cell[(kDepth + level + dz) * h * w];
          }
      out[y * W + x] = sum / count;
    }
}
