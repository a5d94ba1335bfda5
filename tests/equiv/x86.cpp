// Hand-tuned kernels, each after its scalar twin.
#include <immintrin.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>

unsigned dot8(int n, const std::int8_t* a, const std::int8_t* b) {
  unsigned sum = 0;
  for (int i = 0; i < n; ++i) sum += a[i] * b[i];
  return sum;
}

unsigned dot8_avx2(int n, const std::int8_t* a, const std::int8_t* b) {
  __m256i sums = _mm256_setzero_si256();
  int i = 0;
  for (; i + 32 <= n; i += 32) {
    const __m256i x = _mm256_loadu_si256((const __m256i*)(a + i));
    const __m256i y = _mm256_loadu_si256((const __m256i*)(b + i));
    const __m256i pairs = _mm256_maddubs_epi16(_mm256_sign_epi8(x, x), _mm256_sign_epi8(y, x));
    sums = _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
  }
  __m128i half = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
  half = _mm_add_epi32(half, _mm_shuffle_epi32(half, 0x4E));
  half = _mm_add_epi32(half, _mm_shuffle_epi32(half, 0xB1));
  unsigned sum = _mm_cvtsi128_si32(half);
  for (; i < n; ++i) sum += a[i] * b[i];
  return sum;
}

void third(int n, const std::uint16_t* in, std::uint16_t* out) {
  for (int i = 0; i < n; ++i) out[i] = in[i] / 3;
}

void third_sse(int n, const std::uint16_t* in, std::uint16_t* out) {
  const __m128i factor = _mm_set1_epi16(21846);
  int i = 0;
  for (; i + 8 <= n; i += 8) {
    const __m128i x = _mm_loadu_si128((const __m128i*)(in + i));
    _mm_storeu_si128((__m128i*)(out + i), _mm_mulhi_epu16(x, factor));
  }
  for (; i < n; ++i) out[i] = in[i] / 3;
}

void blur(int w, int h, const std::uint8_t* __restrict in, int stride,
          std::uint8_t* __restrict out) {
  for (int y = 0; y < h; ++y) {
    const std::uint8_t* row = in + y * stride;
    for (int x = 0; x < w; ++x) out[y * w + x] = (row[x] + 2 * row[x + 1] + row[x + 2] + 2) >> 2;
  }
}

void blur_sse(int w, int h, const std::uint8_t* __restrict in, int stride,
              std::uint8_t* __restrict out) {
  const __m128i zero = _mm_setzero_si128();
  for (int y = 0; y < h; ++y) {
    const std::uint8_t* row = in + y * stride;
    int x = 0;
    for (; x + 8 <= w; x += 8) {
      const __m128i l = _mm_unpacklo_epi8(_mm_loadl_epi64((const __m128i*)(row + x)), zero);
      const __m128i c = _mm_unpacklo_epi8(_mm_loadl_epi64((const __m128i*)(row + x + 1)), zero);
      const __m128i r = _mm_unpacklo_epi8(_mm_loadl_epi64((const __m128i*)(row + x + 2)), zero);
      __m128i sum = _mm_add_epi16(_mm_add_epi16(l, r), _mm_slli_epi16(c, 1));
      sum = _mm_srli_epi16(_mm_add_epi16(sum, _mm_set1_epi16(2)), 2);
      _mm_storel_epi64((__m128i*)(out + y * w + x), _mm_packus_epi16(sum, sum));
    }
    for (; x < w; ++x) out[y * w + x] = (row[x] + 2 * row[x + 1] + row[x + 2] + 2) >> 2;
  }
}

float distance(int n, const float* a, const float* b) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

float distance_avx2(int n, const float* a, const float* b) {
  __m256 low = _mm256_setzero_ps(), high = _mm256_setzero_ps();
  int i = 0;
  for (; i + 16 <= n; i += 16) {
    const __m256 d = _mm256_sub_ps(_mm256_loadu_ps(a + i), _mm256_loadu_ps(b + i));
    const __m256 e = _mm256_sub_ps(_mm256_loadu_ps(a + i + 8), _mm256_loadu_ps(b + i + 8));
    low = _mm256_fmadd_ps(d, d, low);
    high = _mm256_fmadd_ps(e, e, high);
  }
  const __m256 all = _mm256_add_ps(low, high);
  __m128 half = _mm_add_ps(_mm256_castps256_ps128(all), _mm256_extractf128_ps(all, 1));
  half = _mm_add_ps(half, _mm_movehl_ps(half, half));
  float sum = _mm_cvtss_f32(_mm_add_ss(half, _mm_shuffle_ps(half, half, 1)));
  for (; i < n; ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

void leaky(int n, float slope, float cap, const float* x, float* y) {
  for (int i = 0; i < n; ++i) y[i] = std::min(x[i] > 0 ? x[i] : slope * x[i], cap);
}

void leaky_sse(int n, float slope, float cap, const float* x, float* y) {
  int i = 0;
  for (; i + 4 <= n; i += 4) {
    const __m128 v = _mm_loadu_ps(x + i);
    const __m128 keeps = _mm_cmpgt_ps(v, _mm_setzero_ps());
    const __m128 scaled = _mm_mul_ps(_mm_set1_ps(slope), v);
    const __m128 chosen = _mm_or_ps(_mm_and_ps(keeps, v), _mm_andnot_ps(keeps, scaled));
    _mm_storeu_ps(y + i, _mm_min_ps(_mm_set1_ps(cap), chosen));
  }
  for (; i < n; ++i) y[i] = std::min(x[i] > 0 ? x[i] : slope * x[i], cap);
}

void leaky_avx2(int n, float slope, float cap, const float* x, float* y) {
  int i = 0;
  for (; i + 8 <= n; i += 8) {
    const __m256 v = _mm256_loadu_ps(x + i);
    const __m256 keeps = _mm256_cmp_ps(v, _mm256_setzero_ps(), _CMP_GT_OQ);
    const __m256 chosen = _mm256_blendv_ps(_mm256_mul_ps(v, _mm256_set1_ps(slope)), v, keeps);
    _mm256_storeu_ps(y + i, _mm256_min_ps(_mm256_set1_ps(cap), chosen));
  }
  for (; i < n; ++i) y[i] = std::min(x[i] > 0 ? x[i] : slope * x[i], cap);
}

void change(int n, const std::uint8_t* a, const std::uint8_t* b, std::uint8_t* out) {
  for (int i = 0; i < n; ++i) {
    const int gap = std::abs(a[i] - b[i]), mean = (a[i] + b[i] + 1) / 2;
    out[i] = gap == 77 ? 0 : std::min(gap + mean, 255);
  }
}

void change_avx2(int n, const std::uint8_t* a, const std::uint8_t* b, std::uint8_t* out) {
  int i = 0;
  for (; i + 32 <= n; i += 32) {
    const __m256i x = _mm256_loadu_si256((const __m256i*)(a + i));
    const __m256i y = _mm256_loadu_si256((const __m256i*)(b + i));
    const __m256i gaps = _mm256_or_si256(_mm256_subs_epu8(x, y), _mm256_subs_epu8(y, x));
    const __m256i sums = _mm256_adds_epu8(gaps, _mm256_avg_epu8(x, y));
    const __m256i marked = _mm256_cmpeq_epi8(gaps, _mm256_set1_epi8(77));
    _mm256_storeu_si256((__m256i*)(out + i), _mm256_andnot_si256(marked, sums));
  }
  for (; i < n; ++i) {
    const int gap = std::abs(a[i] - b[i]), mean = (a[i] + b[i] + 1) / 2;
    out[i] = gap == 77 ? 0 : std::min(gap + mean, 255);
  }
}

void tile(int k, const float* __restrict a, const float* __restrict b, float* __restrict c,
          int ldc) {
  for (int i = 0; i < 2; ++i) {
    for (int j = 0; j < 16; ++j) {
      float sum = 0;
      for (int p = 0; p < k; ++p) sum += a[2 * p + i] * b[16 * p + j];
      c[i * ldc + j] += sum;
    }
  }
}

void tile_avx2(int k, const float* __restrict a, const float* __restrict b, float* __restrict c,
               int ldc) {
  __m256 c00 = _mm256_setzero_ps(), c01 = c00, c10 = c00, c11 = c00;
  for (int p = 0; p < k; ++p) {
    const __m256 b0 = _mm256_loadu_ps(b), b1 = _mm256_loadu_ps(b + 8);
    const __m256 a0 = _mm256_broadcast_ss(a), a1 = _mm256_broadcast_ss(a + 1);
    c00 = _mm256_fmadd_ps(a0, b0, c00);
    c01 = _mm256_fmadd_ps(a0, b1, c01);
    c10 = _mm256_fmadd_ps(a1, b0, c10);
    c11 = _mm256_fmadd_ps(a1, b1, c11);
    a += 2;
    b += 16;
  }
  _mm256_storeu_ps(c, _mm256_add_ps(_mm256_loadu_ps(c), c00));
  _mm256_storeu_ps(c + 8, _mm256_add_ps(_mm256_loadu_ps(c + 8), c01));
  _mm256_storeu_ps(c + ldc, _mm256_add_ps(_mm256_loadu_ps(c + ldc), c10));
  _mm256_storeu_ps(c + ldc + 8, _mm256_add_ps(_mm256_loadu_ps(c + ldc + 8), c11));
}
