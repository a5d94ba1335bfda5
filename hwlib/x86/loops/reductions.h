// Sums, minima and maxima of the lanes of one register of this width.

#define LW_UPPER_OF_512_ps(a) _mm512_extractf32x8_ps(a, 1)
#define LW_UPPER_OF_512_pd(a) _mm512_extractf64x4_pd(a, 1)
#define LW_UPPER_OF_512_si(a) _mm512_extracti64x4_epi64(a, 1)
#define LW_UPPER_OF_256_ps(a) _mm256_extractf128_ps(a, 1)
#define LW_UPPER_OF_256_pd(a) _mm256_extractf128_pd(a, 1)
#define LW_UPPER_OF_256_si(a) _mm256_extracti128_si256(a, 1)

// The upper half comes first, since on a tie x86's minimum and maximum give their second operand.
#define LW_FOLD_512(op, kind, letter) \
  const __m256##letter y =            \
      _mm256_##op(LW_UPPER_OF_512_##kind(z), _mm512_cast##kind##512_##kind##256(z));
#define LW_FOLD_256(op, kind, letter) \
  __m128##letter x = _mm_##op(LW_UPPER_OF_256_##kind(y), _mm256_cast##kind##256_##kind##128(y));
#define LW_FOLD_FLOATS(op, type)        \
  x = _mm_##op(_mm_movehl_ps(x, x), x); \
  return _mm_cvtss_f32(_mm_##op(_mm_movehdup_ps(x), x));
#define LW_FOLD_DOUBLES(op, type) return _mm_cvtsd_f64(_mm_##op(_mm_unpackhi_pd(x, x), x));
#define LW_FOLD_32(op, type)                 \
  x = _mm_##op(_mm_unpackhi_epi64(x, x), x); \
  return (type)_mm_cvtsi128_si32(_mm_##op(_mm_srli_epi64(x, 32), x));
#define LW_FOLD_64(op, type) return (type)_mm_cvtsi128_si64(_mm_##op(_mm_unpackhi_epi64(x, x), x));

#define LW_REDUCTION(meaning, V, type, op, kind, letter, last)                                   \
  LW_HELPER(                                                                                     \
      LW_NAME(lw_##meaning, V), "",                                                              \
      type LW_NAME(lw_##meaning, V)(PICK(__m128##letter x, __m256##letter y, __m512##letter z)){ \
          PICK(, , LW_FOLD_512(op, kind, letter))                                                \
              PICK(, LW_FOLD_256(op, kind, letter), LW_FOLD_256(op, kind, letter))               \
                  LW_FOLD_##last(op, type)});                                                    \
  LW_ON(meaning, V, PICK(2, 3, 4), LW_NAME(lw_##meaning, V)({0}), LW_NAME(lw_##meaning, V))

#define LW_REDUCTIONS(V, type, sum, signless, suffix, ...)    \
  LW_REDUCTION(sum, V, type, add_##signless, __VA_ARGS__);    \
  LW_REDUCTION(least_of, V, type, min_##suffix, __VA_ARGS__); \
  LW_REDUCTION(greatest_of, V, type, max_##suffix, __VA_ARGS__)
LW_REDUCTIONS(F32, float, sum_of, ps, ps, ps, , FLOATS);
LW_REDUCTIONS(F64, double, sum_of, pd, pd, pd, d, DOUBLES);
LW_REDUCTIONS(I32, int, wrapping_sum_of, epi32, epi32, si, i, 32);
LW_REDUCTIONS(U32, unsigned, wrapping_sum_of, epi32, epu32, si, i, 32);
LW_REDUCTION(wrapping_sum_of, I64, long long, add_epi64, si, i, 64);
LW_REDUCTION(wrapping_sum_of, U64, unsigned long long, add_epi64, si, i, 64);
