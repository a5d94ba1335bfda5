// Kernels that differ only in the alignment that they need, or in lanes that are undefined.
#include <immintrin.h>

void clear(int n, float* y) {
  for (int i = 0; i < n; ++i) y[i] = 0;
}

void clear_streaming_when_long(int n, float* y) {
  int i = 0;
  if (n > 4096) {
    for (; i + 4 <= n; i += 4) _mm_stream_ps(y + i, _mm_setzero_ps());
  }
  for (; i < n; ++i) y[i] = 0;
}

void fill(int h, int stride, float* y) {
  for (int row = 0; row < h; ++row) _mm_storeu_ps(y + row * stride, _mm_set1_ps(1));
}

void fill_aligned(int h, int stride, float* y) {
  for (int row = 0; row < h; ++row) _mm_store_ps(y + row * stride, _mm_set1_ps(1));
}

void fill_through_a_local(int h, int stride, float* y) {
  alignas(16) float ones[8];
  *reinterpret_cast<__m128*>(ones + 1) = _mm_set1_ps(1);
  for (int row = 0; row < h; ++row) _mm_storeu_ps(y + row * stride, _mm_loadu_ps(ones + 1));
}

void widen(const float* x, float* y) {
  _mm256_storeu_ps(y, _mm256_zextps128_ps256(_mm_loadu_ps(x)));
}

void widen_by_a_cast(const float* x, float* y) {
  _mm256_storeu_ps(y, _mm256_castps128_ps256(_mm_loadu_ps(x)));
}

void widen_and_fill(const float* x, float* y) {
  const __m256 low = _mm256_castps128_ps256(_mm_loadu_ps(x));
  _mm256_storeu_ps(y, _mm256_insertf128_ps(low, _mm_setzero_ps(), 1));
}
