// Approximations of exp, log and tanh on floats at this width. docs/targets.md states their error
// bounds. They keep infinities, NaN and denormals.

#define ALL(x) MM(set1_ps)(x)
#define FMADD(a, b, c) \
  PICK(_mm_add_ps(_mm_mul_ps(a, b), c), _mm256_fmadd_ps(a, b, c), _mm512_fmadd_ps(a, b, c))
#define FMSUB(a, b, c) \
  PICK(_mm_sub_ps(_mm_mul_ps(a, b), c), _mm256_fmsub_ps(a, b, c), _mm512_fmsub_ps(a, b, c))
#define FNMADD(a, b, c) \
  PICK(_mm_sub_ps(c, _mm_mul_ps(a, b)), _mm256_fnmadd_ps(a, b, c), _mm512_fnmadd_ps(a, b, c))
#define TEST(a, name, predicate, b)                              \
  PICK(_mm_cmp##name##_ps(a, b), _mm256_cmp_ps(a, b, predicate), \
       _mm512_cmp_ps_mask(a, b, predicate))
#define WHERE(test, a, b) \
  PICK(_mm_blendv_ps(b, a, test), _mm256_blendv_ps(b, a, test), _mm512_mask_blend_ps(test, b, a))
#define ZERO_UNLESS(test, a) \
  PICK(_mm_and_ps(test, a), _mm256_and_ps(test, a), _mm512_maskz_mov_ps(test, a))
#define NAN_WHERE(test, a) \
  PICK(_mm_or_ps(a, test), _mm256_or_ps(a, test), WHERE(test, AS_FLOATS(ps, MM(set1_epi32)(-1)), a))

/// Declares `n` and `r` such that x = n ln(2) + r, and `p` such that exp(r) = 1 + r + p r^2.
#define LW_REDUCED(x)                                            \
  const PI n = MM(cvtps_epi32)(MM(mul_ps)(x, ALL(1.44269504f))); \
  PS r = FNMADD(MM(cvtepi32_ps)(n), ALL(0.693359375f), x);       \
  r = FNMADD(MM(cvtepi32_ps)(n), ALL(-2.12194440e-4f), r);       \
  PS p = FMADD(ALL(1.98412698e-4f), r, ALL(1.38888889e-3f));     \
  p = FMADD(p, r, ALL(8.33333333e-3f));                          \
  p = FMADD(p, r, ALL(4.16666667e-2f));                          \
  p = FMADD(p, r, ALL(1.66666667e-1f));                          \
  p = FMADD(p, r, ALL(0.5f))

/// Multiplies by 2^n in two halves, so that the result can be denormal or infinite.
#define LW_SCALED_IN_HALVES                                   \
  const PI half = MM(slli_epi32)(MM(srai_epi32)(n, 1), 23);   \
  const PI rest = MM(sub_epi32)(MM(slli_epi32)(n, 23), half); \
  const PI one = MM(set1_epi32)(0x3F800000);                  \
  p = MM(mul_ps)(p, AS_FLOATS(ps, MM(add_epi32)(one, half))); \
  return MM(mul_ps)(p, AS_FLOATS(ps, MM(add_epi32)(one, rest)))
#define LW_SCALED return _mm512_scalef_ps(p, _mm512_cvtepi32_ps(n))

LW_HELPER(
    TAGGED(exp_ps), "/* exp to within 2 ulp: 2^n exp(r), where |r| <= ln(2) / 2. */\n",
    PS TAGGED(lw_exp_ps)(PS x) {
      x = MM(min_ps)(ALL(89.0f), MM(max_ps)(ALL(-104.0f), x));
      LW_REDUCED(x);
      p = FMADD(p, r, ALL(1.0f));
      p = FMADD(p, r, ALL(1.0f));
      PICK(LW_SCALED_IN_HALVES, LW_SCALED_IN_HALVES, LW_SCALED);
    });

// In the last lines, infinity stays, zero gives -inf, and negative numbers and NaN give NaN.
LW_HELPER(
    TAGGED(log_ps),
    "/* log to within 2 ulp: n ln(2) + 2 atanh(f / (2 + f)), where x = 2^n (1 + f). */\n",
    PS TAGGED(lw_log_ps)(PS x) {
      const PICK(PS, PS, __mmask16) tiny = TEST(x, lt, _CMP_LT_OQ, ALL(1.17549435e-38f));
      const PS normal = WHERE(tiny, MM(mul_ps)(x, ALL(8388608.0f)), x);
      const PI bits = AS_INTEGERS(ps, normal);
      const PI e = MM(srai_epi32)(MM(sub_epi32)(bits, MM(set1_epi32)(0x3F3504F3)), 23);
      const PS n = MM(sub_ps)(MM(cvtepi32_ps)(e), ZERO_UNLESS(tiny, ALL(23.0f)));
      const PS m = AS_FLOATS(ps, MM(sub_epi32)(bits, MM(slli_epi32)(e, 23)));
      const PS f = MM(sub_ps)(m, ALL(1.0f));
      const PS s = MM(div_ps)(f, MM(add_ps)(f, ALL(2.0f)));
      const PS z = MM(mul_ps)(s, s);
      PS p = FMADD(ALL(0.222222222f), z, ALL(0.285714286f));
      p = FMADD(p, z, ALL(0.4f));
      p = FMADD(p, z, ALL(0.666666667f));
      p = FMADD(s, FMSUB(p, z, f), f);
      p = FMADD(n, ALL(-2.12194440e-4f), p);
      p = FMADD(n, ALL(0.693359375f), p);
      const PS zero = MM(setzero_ps)();
      p = WHERE(TEST(x, gt, _CMP_GT_OQ, ALL(3.40282347e38f)), x, p);
      p = WHERE(TEST(x, eq, _CMP_EQ_OQ, zero), AS_FLOATS(ps, MM(set1_epi32)(-0x800000)), p);
      return NAN_WHERE(TEST(x, nge, _CMP_NGE_UQ, zero), p);
    });

LW_HELPER(
    TAGGED(tanh_ps),
    "/* tanh to within 3 ulp: t / (t + 2) with the sign of x, where t = exp(2 |x|) - 1. */\n",
    PS TAGGED(lw_tanh_ps)(PS x) {
      const PS sign = MM(and_ps)(x, ALL(-0.0f));
      const PS y = MM(min_ps)(ALL(20.0f), MM(xor_ps)(MM(add_ps)(x, x), sign));
      LW_REDUCED(y);
      p = FMADD(MM(mul_ps)(p, r), r, r);
      const PS scale =
          AS_FLOATS(ps, MM(add_epi32)(MM(slli_epi32)(n, 23), MM(set1_epi32)(0x3F800000)));
      const PS t = FMADD(p, scale, MM(sub_ps)(scale, ALL(1.0f)));
      return MM(or_ps)(MM(div_ps)(t, MM(add_ps)(t, ALL(2.0f))), sign);
    });

#define LW_APPROXIMATES(name, meaning, cycles, bound)                                           \
  constexpr lw::instruction TAGGED(lw_##name) {                                                 \
    meaning<F32>, {                                                                             \
      .features = NEEDS PICK(, " fma", ), .cost = cycles, .helper = TAGGED(name), .ulps = bound \
    }                                                                                           \
  }
LW_APPROXIMATES(exp_ps, exponential, 9, 2);
LW_APPROXIMATES(log_ps, logarithm, 13, 2);
LW_APPROXIMATES(tanh_ps, hyperbolic_tangent, 12, 3);
