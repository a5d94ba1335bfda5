// Signs, the arithmetic of short rows of floats, and approximations of exp, log and tanh.
// docs/hardware.md states their error bounds. They keep infinities, NaN and denormals.
#pragma once

#include "../common/meanings.h"
#include "rows.h"

LW_ON(negate, f32x8, 0.33, "_mm256_xor_ps({0}, _mm256_set1_ps(-0.0f))");
LW_ON(negate, f64x4, 0.33, "_mm256_xor_pd({0}, _mm256_set1_pd(-0.0))");
LW_ON(magnitude, f32x8, 0.33, "_mm256_andnot_ps(_mm256_set1_ps(-0.0f), {0})");
LW_ON(magnitude, f64x4, 0.33, "_mm256_andnot_pd(_mm256_set1_pd(-0.0), {0})");

LW_ON(add, f32x4, 0.5, "_mm_add_ps({0}, {1})");
LW_ON(subtract, f32x4, 0.5, "_mm_sub_ps({0}, {1})");
LW_ON(multiply, f32x4, 0.5, "_mm_mul_ps({0}, {1})");
LW_ON(divide, f32x4, 3, "_mm_div_ps({0}, {1})");
LW_ON(square_root, f32x4, 3, "_mm_sqrt_ps({0})");
LW_ON(minimum_or_second, f32x4, 0.5, "_mm_min_ps({0}, {1})");
LW_ON(maximum_or_second, f32x4, 0.5, "_mm_max_ps({0}, {1})");
LW_ON(negate, f32x4, 0.33, "_mm_xor_ps({0}, _mm_set1_ps(-0.0f))");
LW_ON(magnitude, f32x4, 0.33, "_mm_andnot_ps(_mm_set1_ps(-0.0f), {0})");

constexpr const char* exp_ps = R"(/* exp to within 2 ulp: 2^n exp(r), where |r| <= ln(2) / 2. */
static inline __m256 lw_exp_ps(__m256 x) {
  x = _mm256_min_ps(_mm256_set1_ps(89.0f), _mm256_max_ps(_mm256_set1_ps(-104.0f), x));
  const __m256i n = _mm256_cvtps_epi32(_mm256_mul_ps(x, _mm256_set1_ps(1.44269504f)));
  __m256 r = _mm256_fnmadd_ps(_mm256_cvtepi32_ps(n), _mm256_set1_ps(0.693359375f), x);
  r = _mm256_fnmadd_ps(_mm256_cvtepi32_ps(n), _mm256_set1_ps(-2.12194440e-4f), r);
  __m256 p = _mm256_fmadd_ps(_mm256_set1_ps(1.98412698e-4f), r, _mm256_set1_ps(1.38888889e-3f));
  p = _mm256_fmadd_ps(p, r, _mm256_set1_ps(8.33333333e-3f));
  p = _mm256_fmadd_ps(p, r, _mm256_set1_ps(4.16666667e-2f));
  p = _mm256_fmadd_ps(p, r, _mm256_set1_ps(1.66666667e-1f));
  p = _mm256_fmadd_ps(p, r, _mm256_set1_ps(0.5f));
  p = _mm256_fmadd_ps(p, r, _mm256_set1_ps(1.0f));
  p = _mm256_fmadd_ps(p, r, _mm256_set1_ps(1.0f));
  /* 2^n goes in two halves, so that the result can be denormal or infinite. */
  const __m256i half = _mm256_slli_epi32(_mm256_srai_epi32(n, 1), 23);
  const __m256i rest = _mm256_sub_epi32(_mm256_slli_epi32(n, 23), half);
  const __m256i one = _mm256_set1_epi32(0x3F800000);
  p = _mm256_mul_ps(p, _mm256_castsi256_ps(_mm256_add_epi32(one, half)));
  return _mm256_mul_ps(p, _mm256_castsi256_ps(_mm256_add_epi32(one, rest)));
})";

constexpr const char* log_ps =
    R"(/* log to within 2 ulp: n ln(2) + 2 atanh(f / (2 + f)), where x = 2^n (1 + f). */
static inline __m256 lw_log_ps(__m256 x) {
  const __m256 tiny = _mm256_cmp_ps(x, _mm256_set1_ps(1.17549435e-38f), _CMP_LT_OQ);
  const __m256 normal = _mm256_blendv_ps(x, _mm256_mul_ps(x, _mm256_set1_ps(8388608.0f)), tiny);
  const __m256i bits = _mm256_castps_si256(normal);
  const __m256i e = _mm256_srai_epi32(_mm256_sub_epi32(bits, _mm256_set1_epi32(0x3F3504F3)), 23);
  const __m256 n = _mm256_sub_ps(_mm256_cvtepi32_ps(e), _mm256_and_ps(tiny, _mm256_set1_ps(23.0f)));
  const __m256 m = _mm256_castsi256_ps(_mm256_sub_epi32(bits, _mm256_slli_epi32(e, 23)));
  const __m256 f = _mm256_sub_ps(m, _mm256_set1_ps(1.0f));
  const __m256 s = _mm256_div_ps(f, _mm256_add_ps(f, _mm256_set1_ps(2.0f)));
  const __m256 z = _mm256_mul_ps(s, s);
  __m256 p = _mm256_fmadd_ps(_mm256_set1_ps(0.222222222f), z, _mm256_set1_ps(0.285714286f));
  p = _mm256_fmadd_ps(p, z, _mm256_set1_ps(0.4f));
  p = _mm256_fmadd_ps(p, z, _mm256_set1_ps(0.666666667f));
  p = _mm256_fmadd_ps(s, _mm256_fmsub_ps(p, z, f), f);
  p = _mm256_fmadd_ps(n, _mm256_set1_ps(-2.12194440e-4f), p);
  p = _mm256_fmadd_ps(n, _mm256_set1_ps(0.693359375f), p);
  /* Negative numbers and NaN give NaN, zero gives -inf, and inf stays. */
  const __m256 zero = _mm256_setzero_ps();
  p = _mm256_blendv_ps(p, x, _mm256_cmp_ps(x, _mm256_set1_ps(3.40282347e38f), _CMP_GT_OQ));
  p = _mm256_blendv_ps(p, _mm256_castsi256_ps(_mm256_set1_epi32(-0x800000)),
                       _mm256_cmp_ps(x, zero, _CMP_EQ_OQ));
  return _mm256_or_ps(p, _mm256_cmp_ps(x, zero, _CMP_NGE_UQ));
})";

constexpr const char* tanh_ps =
    R"(/* tanh to within 3 ulp: t / (t + 2) with the sign of x, where t = exp(2 |x|) - 1. */
static inline __m256 lw_tanh_ps(__m256 x) {
  const __m256 sign = _mm256_and_ps(x, _mm256_set1_ps(-0.0f));
  const __m256 y = _mm256_min_ps(_mm256_set1_ps(20.0f), _mm256_xor_ps(_mm256_add_ps(x, x), sign));
  const __m256i n = _mm256_cvtps_epi32(_mm256_mul_ps(y, _mm256_set1_ps(1.44269504f)));
  __m256 r = _mm256_fnmadd_ps(_mm256_cvtepi32_ps(n), _mm256_set1_ps(0.693359375f), y);
  r = _mm256_fnmadd_ps(_mm256_cvtepi32_ps(n), _mm256_set1_ps(-2.12194440e-4f), r);
  __m256 p = _mm256_fmadd_ps(_mm256_set1_ps(1.98412698e-4f), r, _mm256_set1_ps(1.38888889e-3f));
  p = _mm256_fmadd_ps(p, r, _mm256_set1_ps(8.33333333e-3f));
  p = _mm256_fmadd_ps(p, r, _mm256_set1_ps(4.16666667e-2f));
  p = _mm256_fmadd_ps(p, r, _mm256_set1_ps(1.66666667e-1f));
  p = _mm256_fmadd_ps(p, r, _mm256_set1_ps(0.5f));
  p = _mm256_fmadd_ps(_mm256_mul_ps(p, r), r, r);
  const __m256 scale =
      _mm256_castsi256_ps(_mm256_add_epi32(_mm256_slli_epi32(n, 23), _mm256_set1_epi32(0x3F800000)));
  const __m256 t = _mm256_fmadd_ps(p, scale, _mm256_sub_ps(scale, _mm256_set1_ps(1.0f)));
  return _mm256_or_ps(_mm256_div_ps(t, _mm256_add_ps(t, _mm256_set1_ps(2.0f))), sign);
})";

constexpr lw::instruction lw_exp_ps{
    exponential<f32x8>, {.features = "avx2 fma", .cost = 9, .helper = exp_ps, .ulps = 2}};
constexpr lw::instruction lw_log_ps{
    logarithm<f32x8>, {.features = "avx2 fma", .cost = 13, .helper = log_ps, .ulps = 2}};
constexpr lw::instruction lw_tanh_ps{
    hyperbolic_tangent<f32x8>, {.features = "avx2 fma", .cost = 12, .helper = tanh_ps, .ulps = 3}};
