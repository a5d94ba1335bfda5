// Each function tries one corner of the CUDA back end. kernels.lua schedules them, and main.cu
// compares them with these originals.
#include <loopwright.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <vector>

// Its rows have gaps between them, and there may be more of them than a grid has.
void strided(int m, int n, int ld, const float* x, float* y) {
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j) y[i * ld + j] = std::max(x[i * ld + j], 0.0f);
}  // strided

// In place, a barrier must part the reads of x from the writes of y.
void rotate(int m, const float* x, float* y) {
  for (int i = 0; i < m; ++i) {
    float first = x[i * 64];
    for (int j = 0; j < 64; ++j) y[i * 64 + j] = first;
  }
}

void triangle(int n, long long a[][40]) {
  lw::assume(n <= 40);
  for (int i = 0; i < n; ++i)
    for (int j = i + 1; j < n; ++j) a[i][j] += 100LL * i + j;
}

// The data say what is read and what is written.
void scatter(int n, const int* __restrict where, const float* __restrict x, float* __restrict y) {
  for (int i = 0; i < n; ++i) {
    const int j = where[i];
    if (j >= 0) y[j] += x[j];
  }
}

// Only running it tells what it writes.
void clip(std::size_t n, short* x) {
  for (std::size_t i = 0; i < n; ++i)
    if (x[i] < 0) x[i] = 0;
}

// The outputs may be one array, since no element is written through both.
void deal(int n, int* __restrict turns, int* __restrict odd, int* __restrict even) {
  lw::shape(odd, n);
  lw::shape(even, n);
  for (int i = 0; i < n; ++i) {
    if (++turns[i] % 2 != 0) odd[i] = 100;
    if (turns[i] % 2 == 0) even[i] = 200;
  }
}

enum class Sign { Plus, Minus };
struct Line {
  float slope;
  int skipped;
};

// Numbers that the parameters hold in other ways.
void affine(int n, Sign sign, Line line, const float* bias, float* y) {
  for (int i = line.skipped; i < n; ++i) {
    y[i] *= sign == Sign::Minus ? -line.slope : line.slope;
    if (bias) y[i] += bias[i];
  }
}

namespace stats {

// A scalar for the host, one for the device, a result and a reference.
static inline int above(int n, const _Float16* x, _Float16 limit, double& largest, int = 0) {
  const float bar = 0.5f * limit;
  int count = 0;
  for (int i = 0; i < n; ++i) {
    count += x[i] > bar;
    largest = std::max(largest, static_cast<double>(x[i]));
  }
  return count;
}

}  // namespace stats

// Conversions of halves, and an update of 8 bytes.
void tally(int n, const _Float16* __restrict x, _Float16* __restrict totals,
           unsigned long long* __restrict bits) {
  for (int i = 0; i < n; ++i) {
    if (i < 3) totals[i] = x[i] ? static_cast<short>(x[i + 1]) : static_cast<double>(x[i + 2]) / 3;
  }
  for (int i = 0; i < n; ++i) bits[0] -= std::bit_cast<unsigned short>(x[i]);
}

// Launches in a loop on the host, with scratch between them.
extern "C" void smooth(int steps, int n, float* a) {
  if (n < 3) return;
  std::vector<float> next(n);
  for (int t = 0; t < steps; ++t) {
    for (int i = 1; i < n - 1; ++i) next[i] = (a[i - 1] + a[i + 1]) / (t + 2);
    for (int i = 1; i < n - 1; ++i) a[i] = next[i];
    a[0] += a[1];
  }
}

// More shared memory than a kernel has unasked, swizzled, and barriers of warp groups.
void flip(int m, const int* __restrict x, int* __restrict y) {
  for (int b = 0; b < m; ++b) {
    int tile[2][200][32];
    for (int g = 0; g < 2; ++g) {
      for (int i = 0; i < 128; ++i) tile[g][i + 72][i % 32] = x[(b * 2 + g) * 128 + i];
      for (int j = 0; j < 100; ++j) y[(b * 2 + g) * 128 + j] = tile[g][199 - j][31 - j % 32];
    }
  }
}
