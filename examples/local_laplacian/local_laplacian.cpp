#include <loopwright.h>

#include <algorithm>
#include <cmath>
#include <vector>

constexpr int kTones = 8;  // Evenly spaced from 0 to 1. Each has a pyramid of its own.
constexpr float kStep = 1.0f / (kTones - 1);

static int half(int n) { return (n + 1) / 2; }

// Halves a stack of H x W planes with the filter 1 3 3 1. Their edges repeat.
static void shrink(int planes, int H, int W, const float* fine, float* coarse) {
  const int h = half(H), w = half(W);
  std::vector<float> flat(planes * h * W);
  for (int k = 0; k < planes; ++k)
    for (int y = 0; y < h; ++y)
      for (int x = 0; x < W; ++x) {
        const float* p = fine + k * H * W + x;
        flat[(k * h + y) * W + x] =
            p[std::max(2 * y - 1, 0) * W] + p[std::min(2 * y + 2, H - 1) * W] +
            3.0f * (p[2 * y * W] + p[std::min(2 * y + 1, H - 1) * W]);
      }
  for (int k = 0; k < planes; ++k)
    for (int y = 0; y < h; ++y)
      for (int x = 0; x < w; ++x) {
        const float* p = &flat[(k * h + y) * W];
        coarse[(k * h + y) * w + x] = (p[std::max(2 * x - 1, 0)] + p[std::min(2 * x + 2, W - 1)] +
                                       3.0f * (p[2 * x] + p[std::min(2 * x + 1, W - 1)])) / 64;
      }
}

// A pixel of an h x w plane at twice that size.
static float grown(const float* coarse, int h, int w, int y, int x) {
  const float* above = coarse + std::max(half(y) - 1, 0) * w;
  const float* below = coarse + std::min(half(y), h - 1) * w;
  const int left = std::max(half(x) - 1, 0), right = std::min(half(x), w - 1);
  const float up = 0.25f + 0.5f * (y % 2), back = 0.25f + 0.5f * (x % 2);
  return back * (up * above[left] + (1 - up) * below[left]) +
         (1 - back) * (up * above[right] + (1 - up) * below[right]);
}

// One level of the result: the level above it, plus the detail of the tones nearest each pixel.
static void rebuild(int H, int W, const float* image, const float* fine, const float* coarse,
                    const float* base, float* result) {
  const int h = half(H), w = half(W);
  for (int y = 0; y < H; ++y)
    for (int x = 0; x < W; ++x) {
      const float tone = image[y * W + x] * (kTones - 1);
      float sum = grown(base, h, w, y, x);
      for (int k = 0; k < kTones; ++k) {
        const float detail = fine[(k * H + y) * W + x] - grown(coarse + k * h * w, h, w, y, x);
        sum += std::max(1.0f - std::abs(tone - k), 0.0f) * detail;
      }
      result[y * W + x] = sum;
    }
}

// Strengthens the detail of a gray image by Aubry and others' fast local Laplacian filter, on
// pyramids of four levels.
void local_laplacian(int H, int W, float amount, const float* __restrict in,
                     float* __restrict out) {
  lw::assume(H >= 1 && W >= 1);
  lw::shape(in, H, W);
  lw::range(in, 0, 1);
  const int H1 = half(H), H2 = half(H1), H3 = half(H2), W1 = half(W), W2 = half(W1), W3 = half(W2);
  std::vector<float> in1(H1 * W1), in2(H2 * W2), in3(H3 * W3), out1(H1 * W1), out2(H2 * W2);
  std::vector<float> tones(kTones * H * W), tones1(kTones * H1 * W1);
  std::vector<float> tones2(kTones * H2 * W2), tones3(kTones * H3 * W3);

  for (int k = 0; k < kTones; ++k)
    for (int y = 0; y < H; ++y)
      for (int x = 0; x < W; ++x) {
        const float v = in[y * W + x], d = v - k * kStep;
        tones[(k * H + y) * W + x] = v + amount * d * std::exp(d * d * (-0.5f / (kStep * kStep)));
      }
  shrink(kTones, H, W, tones.data(), tones1.data());
  shrink(kTones, H1, W1, tones1.data(), tones2.data());
  shrink(kTones, H2, W2, tones2.data(), tones3.data());
  shrink(1, H, W, in, in1.data());
  shrink(1, H1, W1, in1.data(), in2.data());
  shrink(1, H2, W2, in2.data(), in3.data());
  rebuild(H2, W2, in2.data(), tones2.data(), tones3.data(), in3.data(), out2.data());
  rebuild(H1, W1, in1.data(), tones1.data(), tones2.data(), out2.data(), out1.data());
  rebuild(H, W, in, tones.data(), tones1.data(), out1.data(), out);
}
