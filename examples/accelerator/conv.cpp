#include <loopwright.h>

#include <cstdint>

// Adds to an H x W image of O channels the R x R convolution of one of C channels.
void conv(int H, int W, int C, int O, int R, const int8_t* __restrict in,
          const int8_t* __restrict weights, int32_t* __restrict out) {
  lw::shape(in, H + R - 1, W + R - 1, C);
  lw::shape(weights, R, R, C, O);
  lw::shape(out, H, W, O);
  for (int y = 0; y < H; ++y)
    for (int x = 0; x < W; ++x)
      for (int o = 0; o < O; ++o)
        for (int v = 0; v < R; ++v)
          for (int u = 0; u < R; ++u)
            for (int c = 0; c < C; ++c)
              out[(y * W + x) * O + o] += in[((y + v) * (W + R - 1) + x + u) * C + c] *
                                          weights[((v * R + u) * C + c) * O + o];
}
