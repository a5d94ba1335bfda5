// Approximations of exp, log, tanh and 1 / sqrt on floats at this width. docs/targets.md states
// their error bounds. They keep infinities, NaN and denormals.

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
#define LW_EXP_BY_SERIES                                      \
  LW_REDUCED(x);                                              \
  p = FMADD(p, r, ALL(1.0f));                                 \
  p = FMADD(p, r, ALL(1.0f));                                 \
  const PI half = MM(slli_epi32)(MM(srai_epi32)(n, 1), 23);   \
  const PI rest = MM(sub_epi32)(MM(slli_epi32)(n, 23), half); \
  const PI one = MM(set1_epi32)(0x3F800000);                  \
  p = MM(mul_ps)(p, AS_FLOATS(ps, MM(add_epi32)(one, half))); \
  return MM(mul_ps)(p, AS_FLOATS(ps, MM(add_epi32)(one, rest)))

/// Declares `n`, a multiple of 1/8, and `q` such that exp(x) = 2^n (1 + q). Adding 1.5 * 2^20
/// rounds to eighths, and leaves their number in the low bits of `eighths`.
#define LW_IN_EIGHTHS                                                          \
  const PS raised = FMADD(x, ALL(1.44269504f), ALL(1572864.0f));               \
  const PI eighths = AS_INTEGERS(ps, raised);                                  \
  const PS n = MM(sub_ps)(raised, ALL(1572864.0f));                            \
  const PS r = FMADD(n, ALL(1.90465430e-9f), FNMADD(n, ALL(0.693147182f), x)); \
  const PS q = FMADD(MM(mul_ps)(r, r), FMADD(r, ALL(0.16668f), ALL(0.50006478f)), r)

/// Entry j has the bits of 2^(j/8) and of 1, less j << 20. `last` is a factor of 2^32 or 2^-32 that
/// is kept for the end, so that the result can be denormal or infinite.
#define LW_EXP_BY_TABLE                                                                          \
  LW_IN_EIGHTHS;                                                                                 \
  const PI table = _mm256_setr_epi32(0x7F000000, 0x7EFB95C2, 0x7EF837F0, 0x7EF5FED7, 0x7EF504F3, \
                                     0x7EF5672A, 0x7EF744FD, 0x7EFAC0C7);                        \
  const PS last = _mm256_blendv_ps(ALL(4294967296.0f), ALL(2.32830644e-10f), x);                 \
  const PI exponent = MM(sub_epi32)(MM(slli_epi32)(eighths, 20), AS_INTEGERS(ps, last));         \
  const PS power =                                                                               \
      AS_FLOATS(ps, MM(add_epi32)(_mm256_permutevar8x32_epi32(table, eighths), exponent));       \
  return MM(mul_ps)(FMADD(power, q, power), last)

#define LW_EIGHTH_ROOTS \
  1.0f, 1.09050775f, 1.18920708f, 1.29683959f, 1.41421354f, 1.54221082f, 1.68179286f, 1.8340081f
#define LW_EXP_BY_TABLE_512                                                 \
  LW_IN_EIGHTHS;                                                            \
  const PS table = _mm512_broadcast_f32x8(_mm256_setr_ps(LW_EIGHTH_ROOTS)); \
  const PS root = _mm512_permutexvar_ps(eighths, table);                    \
  return _mm512_scalef_ps(FMADD(root, q, root), n)

LW_HELPER(
    TAGGED(exp_ps),
    "/* exp to within 2 ulp: 2^n exp(r), where x = n ln(2) + r and r is small. */\n",
    PS TAGGED(lw_exp_ps)(PS x) {
      x = MM(min_ps)(ALL(89.0f), MM(max_ps)(ALL(-104.0f), x));
      PICK(LW_EXP_BY_SERIES, LW_EXP_BY_TABLE, LW_EXP_BY_TABLE_512);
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

/// Improves an estimate `y` of 12 bits, from any vendor. Zero and infinity make `e` NaN, and their
/// estimates are exact.
#define LW_REFINED_ROOT                                                         \
  const PS e = FNMADD(MM(mul_ps)(x, y), y, ALL(1.0f));                          \
  const PS step = FMADD(MM(mul_ps)(y, e), FMADD(e, ALL(0.375f), ALL(0.5f)), y); \
  const PS root = WHERE(TEST(e, ord, _CMP_ORD_Q, e), step, y)

/// The older estimate takes denormals for zero, so small numbers are scaled by 2^24 first.
#define LW_ROOT_BY_ESTIMATE                                                              \
  const PS scale = WHERE(TEST(x, lt, _CMP_LT_OQ, ALL(1e-30f)), ALL(4096.0f), ALL(1.0f)); \
  x = MM(mul_ps)(x, MM(mul_ps)(scale, scale));                                           \
  const PS y = MM(rsqrt_ps)(x);                                                          \
  LW_REFINED_ROOT;                                                                       \
  return MM(mul_ps)(root, scale)
#define LW_ROOT_BY_ESTIMATE_512      \
  const PS y = _mm512_rsqrt14_ps(x); \
  LW_REFINED_ROOT;                   \
  return root

LW_HELPER(
    TAGGED(rsqrt_ps),
    "/* 1 / sqrt to within 2 ulp: y (1 + e / 2 + 3 e^2 / 8), where e = 1 - x y^2. */\n",
    PS TAGGED(lw_rsqrt_ps)(PS x) {
      PICK(LW_ROOT_BY_ESTIMATE, LW_ROOT_BY_ESTIMATE, LW_ROOT_BY_ESTIMATE_512);
    });

#define LW_APPROXIMATES(name, meaning, cycles, bound)                                           \
  constexpr lw::instruction TAGGED(lw_##name) {                                                 \
    meaning<F32>, {                                                                             \
      .features = NEEDS PICK(, " fma", ), .cost = cycles, .helper = TAGGED(name), .ulps = bound \
    }                                                                                           \
  }
LW_APPROXIMATES(exp_ps, exponential, PICK(9, 6, 6), 2);
LW_APPROXIMATES(log_ps, logarithm, 13, 2);
LW_APPROXIMATES(tanh_ps, hyperbolic_tangent, 12, 3);
LW_APPROXIMATES(rsqrt_ps, reciprocal_root, 5, 2);
