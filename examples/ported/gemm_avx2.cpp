#include <immintrin.h>

// One step of the depth: a column of six from `a` times a row of sixteen from `b`.
#define STEP(u)                                      \
  b0 = _mm256_loadu_ps(b + 16 * (u));                \
  b1 = _mm256_loadu_ps(b + 16 * (u) + 8);            \
  ROW(u, 0, sum00, sum01) ROW(u, 1, sum10, sum11)    \
  ROW(u, 2, sum20, sum21) ROW(u, 3, sum30, sum31)    \
  ROW(u, 4, sum40, sum41) ROW(u, 5, sum50, sum51)
#define ROW(u, r, left, right)                       \
  factor = _mm256_broadcast_ss(a + 6 * (u) + (r));   \
  left = _mm256_fmadd_ps(factor, b0, left);          \
  right = _mm256_fmadd_ps(factor, b1, right);
#define UPDATE(r, left, right)                                                                      \
  _mm256_storeu_ps(c + (r) * ldc, _mm256_fmadd_ps(scale, left, _mm256_loadu_ps(c + (r) * ldc)));    \
  _mm256_storeu_ps(c + (r) * ldc + 8, _mm256_fmadd_ps(scale, right, _mm256_loadu_ps(c + (r) * ldc + 8)));

// c += alpha * a * b for a 6 x 16 tile of c, from panels that are packed by depth.
void gemm_kernel(int depth, float alpha, const float* __restrict a, const float* __restrict b,
                 float* __restrict c, int ldc) {
  __m256 sum00 = _mm256_setzero_ps(), sum01 = _mm256_setzero_ps();
  __m256 sum10 = _mm256_setzero_ps(), sum11 = _mm256_setzero_ps();
  __m256 sum20 = _mm256_setzero_ps(), sum21 = _mm256_setzero_ps();
  __m256 sum30 = _mm256_setzero_ps(), sum31 = _mm256_setzero_ps();
  __m256 sum40 = _mm256_setzero_ps(), sum41 = _mm256_setzero_ps();
  __m256 sum50 = _mm256_setzero_ps(), sum51 = _mm256_setzero_ps();
  __m256 factor, b0, b1;
  int k = 0;
  for (; k + 4 <= depth; k += 4) {
    STEP(0) STEP(1) STEP(2) STEP(3)
    a += 4 * 6;
    b += 4 * 16;
  }
  for (; k < depth; ++k) {
    STEP(0)
    a += 6;
    b += 16;
  }
  const __m256 scale = _mm256_set1_ps(alpha);
  UPDATE(0, sum00, sum01)
  UPDATE(1, sum10, sum11)
  UPDATE(2, sum20, sum21)
  UPDATE(3, sum30, sum31)
  UPDATE(4, sum40, sum41)
  UPDATE(5, sum50, sum51)
}
