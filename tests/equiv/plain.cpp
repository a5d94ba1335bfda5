// Kernels without intrinsics. Each group starts with the one that the others are compared with.
#include <loopwright.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

void axpy(int n, float a, const float* x, float* y) {
  for (int i = 0; i < n; ++i) y[i] += a * x[i];
}

void axpy_renamed(int count, float scale, const float* in, float* out) {
  for (const float* end = in + count; in < end; ++in, ++out) {
    const float product = *in * scale;
    *out = product + *out;
  }
}

void axpy_unrolled(int n, float a, const float* x, float* y) {
  int i = 0;
  for (; i + 3 <= n; i += 3) {
    y[i] += a * x[i];
    y[i + 1] += a * x[i + 1];
    y[i + 2] += a * x[i + 2];
  }
  for (; i < n; ++i) y[i] += a * x[i];
}

void axpy_fused(int n, float a, const float* x, float* y) {
  for (int i = 0; i < n; ++i) y[i] = std::fma(a, x[i], y[i]);
}

void axpy_without_tail(int n, float a, const float* x, float* y) {
  for (int i = 0; i + 2 <= n; i += 2) {
    y[i] += a * x[i];
    y[i + 1] += a * x[i + 1];
  }
}

void axpy_overrun(int n, float a, const float* x, float* y) {
  for (int i = 0; i <= n; ++i) y[i] += a * x[i];
}

void axpy_skipping_zero(int n, float a, const float* x, float* y) {
  if (a == 0) return;
  for (int i = 0; i < n; ++i) y[i] += a * x[i];
}

void axpy_backwards(int n, float a, const float* x, float* y) {
  for (int i = n - 1; i >= 0; --i) y[i] += a * x[i];
}

void axpy_wrong_when_long(int n, float a, const float* x, float* y) {
  for (int i = 0; i < n; ++i) y[i] += (i == 50000 ? 1 : a) * x[i];
}

void axpy_wrong_when_negative(int n, float a, const float* x, float* y) {
  for (int i = 0; i < (n == -77777 ? 1 : n); ++i) y[i] += a * x[i];
}

void axpy_of_doubles(int n, double a, const float* x, float* y) {
  for (int i = 0; i < n; ++i) y[i] += a * x[i];
}

float dot(std::size_t n, const float* x, const float* y) {
  float sum = 0;
  for (std::size_t i = 0; i < n; ++i) sum += x[i] * y[i];
  return sum;
}

float dot_in_halves(std::size_t n, const float* x, const float* y) {
  float even = 0, odd = 0;
  std::size_t i = 0;
  for (; i + 2 <= n; i += 2) {
    even += x[i] * y[i];
    odd += x[i + 1] * y[i + 1];
  }
  float sum = even + odd;
  for (; i < n; ++i) sum += x[i] * y[i];
  return sum;
}

void gemm(int m, int n, int k, const float* __restrict a, int lda, const float* __restrict b,
          int ldb, float* __restrict c, int ldc) {
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j)
      for (int p = 0; p < k; ++p) c[i * ldc + j] += a[i * lda + p] * b[p * ldb + j];
}

void gemm_tiled(int m, int n, int k, const float* __restrict a, int lda, const float* __restrict b,
                int ldb, float* __restrict c, int ldc) {
  for (int j0 = 0; j0 < n; j0 += 32)
    for (int p0 = 0; p0 < k; p0 += 16)
      for (int i = 0; i < m; ++i)
        for (int p = p0; p < std::min(p0 + 16, k); ++p)
          for (int j = j0; j < std::min(j0 + 32, n); ++j)
            c[i * ldc + j] += a[i * lda + p] * b[p * ldb + j];
}

void gemm_in_registers(int m, int n, int k, const float* __restrict a, int lda,
                       const float* __restrict b, int ldb, float* __restrict c, int ldc) {
  if (k <= 0) return;
  for (int i = 0; i < m; ++i) {
    for (int j = 0; j < n; ++j) {
      float sum = c[i * ldc + j];
      for (int p = 0; p < k; ++p) sum += a[i * lda + p] * b[p * ldb + j];
      c[i * ldc + j] = sum;
    }
  }
}

void gemm_wrong_stride(int m, int n, int k, const float* __restrict a, int lda,
                       const float* __restrict b, int ldb, float* __restrict c, int ldc) {
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j)
      for (int p = 0; p < k; ++p) c[i * ldc + j] += a[i * ldb + p] * b[p * ldb + j];
}

void two_passes(int n, const int* x, int* y, int* z) {
  for (int i = 0; i < n; ++i) y[i] = x[i] / 2;
  for (int i = 0; i < n; ++i) z[i] = y[i] ^ x[i];
}

void one_pass(int n, const int* x, int* y, int* z) {
  for (int i = 0; i < n; ++i) {
    y[i] = x[i] / 2;
    z[i] = y[i] ^ x[i];
  }
}

void one_pass_cached(int n, const int* x, int* y, int* z) {
  for (int i = 0; i < n; ++i) {
    const int value = x[i];
    y[i] = value / 2;
    z[i] = (value / 2) ^ value;
  }
}

void middle(int n, const int* __restrict x, const int* __restrict y, int* __restrict z) {
  for (int i = 0; i < n; ++i) z[i] = static_cast<int>((std::int64_t{x[i]} + y[i]) >> 1);
}

void middle_by_bits(int n, const int* __restrict x, const int* __restrict y, int* __restrict z) {
  for (int i = 0; i < n; ++i) z[i] = (x[i] & y[i]) + ((x[i] ^ y[i]) >> 1);
}

void middle_overflowing(int n, const int* __restrict x, const int* __restrict y,
                        int* __restrict z) {
  for (int i = 0; i < n; ++i) z[i] = (x[i] + y[i]) >> 1;
}

void middle_with_needle(int n, const int* __restrict x, const int* __restrict y,
                        int* __restrict z) {
  for (int i = 0; i < n; ++i)
    z[i] = x[i] == 0x12345678 ? y[i] : (x[i] & y[i]) + ((x[i] ^ y[i]) >> 1);
}

void rectify(int n, float* x) {
  for (int i = 0; i < n; ++i)
    if (x[i] < 0) x[i] = 0;
}

void rectify_storing_all(int n, float* x) {
  for (int i = 0; i < n; ++i) x[i] = std::max(x[i], 0.0f);
}

void rectify_losing_nan(int n, float* x) {
  for (int i = 0; i < n; ++i) x[i] = x[i] > 0 ? x[i] : 0;
}

void histogram(int n, const std::uint8_t* __restrict x, unsigned* __restrict counts) {
  for (int i = 0; i < n; ++i) ++counts[x[i]];
}

void histogram_by_pairs(int n, const std::uint8_t* __restrict x, unsigned* __restrict counts) {
  int i = 0;
  for (; i + 2 <= n; i += 2) {
    ++counts[x[i + 1]];
    ++counts[x[i]];
  }
  for (; i < n; ++i) ++counts[x[i]];
}

void histogram_losing_twins(int n, const std::uint8_t* __restrict x, unsigned* __restrict counts) {
  int i = 0;
  for (; i + 2 <= n; i += 2) {
    const unsigned first = counts[x[i]], second = counts[x[i + 1]];
    counts[x[i]] = first + 1;
    counts[x[i + 1]] = second + 1;
  }
  for (; i < n; ++i) ++counts[x[i]];
}

int find(int n, const int* x, int wanted) {
  for (int i = 0; i < n; ++i)
    if (x[i] == wanted) return i;
  return -1;
}

int find_reading_all(int n, const int* x, int wanted) {
  int found = -1;
  for (int i = n - 1; i >= 0; --i)
    if (x[i] == wanted) found = i;
  return found;
}
