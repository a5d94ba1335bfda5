// What loops over 32-bit elements need at this width, beyond the intrinsics as they are. The
// library's masks give ONLY_FIRST, ONLY_WHERE, ONLY_FIRST_WHERE and the helper FIRST32.

#define LW_ROUNDED(kind, a, mode) \
  PICK(_mm_round_##kind, _mm256_round_##kind, _mm512_roundscale_##kind)(a, mode | _MM_FROUND_NO_EXC)
#define LW_SIGN_OF(kind, a, zero) MM(and_##kind)(a, MM(set1_##kind)(-zero))

/// `nearly_half` is the number just below a half: adding it and truncating rounds ties away.
#define LW_FLOAT_LOOPS(V, U, kind, zero, nearly_half)                                              \
  LW_ON(copy, V, 0, {0});                                                                          \
  LW_ON(negate, V, 0.33, MM(xor_##kind)({0}, MM(set1_##kind)(-zero)));                             \
  LW_ON(magnitude, V, 0.33, MM(andnot_##kind)(MM(set1_##kind)(-zero), {0}));                       \
  LW_ON(                                                                                           \
      with_sign_of, V, 1,                                                                          \
      MM(or_##kind)(MM(andnot_##kind)(MM(set1_##kind)(-zero), {0}), LW_SIGN_OF(kind, {1}, zero))); \
  LW_ON(round_to_zero, V, 1, LW_ROUNDED(kind, {0}, _MM_FROUND_TO_ZERO));                           \
  LW_ON(round_ties_even, V, 1, LW_ROUNDED(kind, {0}, _MM_FROUND_TO_NEAREST_INT));                  \
  LW_ON(round_ties_away, V, 2,                                                                     \
        LW_ROUNDED(kind,                                                                           \
                   MM(add_##kind)({0}, MM(or_##kind)(LW_SIGN_OF(kind, {0}, zero),                  \
                                                     MM(set1_##kind)(nearly_half))),               \
                   _MM_FROUND_TO_ZERO));                                                           \
  LW_ON2(same_bits, U, V, 0, AS_INTEGERS(kind, {0}));                                              \
  LW_ON2(same_bits, V, U, 0, AS_FLOATS(kind, {0}))
LW_FLOAT_LOOPS(F32, U32, ps, 0.0f, 0.49999997f);

#define LW_UNARY(V, size)                                                 \
  LW_ON(wrapping_negate, V, 0.33, MM(sub_epi##size)(SI(setzero)(), {0})); \
  LW_ON(bitwise_not, V, 0.33, INVERTED({0}))
#define LW_WRAPPING(V, size)                                 \
  LW_UNARY(V, size);                                         \
  LW_ON(bitwise_and, V, 0.33, AND({0}, {1}));                \
  LW_ON(bitwise_or, V, 0.33, OR({0}, {1}));                  \
  LW_ON(bitwise_xor, V, 0.33, XOR({0}, {1}));                \
  LW_ON(wrapping_add, V, 0.33, MM(add_epi##size)({0}, {1})); \
  LW_ON(wrapping_subtract, V, 0.33, MM(sub_epi##size)({0}, {1}))

LW_ON(copy, I32, 0, {0});
LW_UNARY(I32, 32);
LW_MOVES(U32, MM(set1_epi32)((int){0}));
LW_WRAPPING(U32, 32);
LW_ON(wrapping_multiply, U32, 1, MM(mullo_epi32)({0}, {1}));
LW_ON(count_from, I32, 1, MM(add_epi32)(MM(set1_epi32)((int){0}), LANES32));
LW_ON(count_from, U32, 1, MM(add_epi32)(MM(set1_epi32)((int){0}), LANES32));
LW_SAME_BITS(I32, U32);

#define LW_SHIFTING(V, size, right)                                                                \
  LW_ON(shift_left, V, 0.5, MM(slli_epi##size)({0}, {1}));                                         \
  LW_ON(shift_right, V, 0.5, MM(right##i_epi##size)({0}, {1}));                                    \
  LW_ON(shift_first_left, V, 1, ONLY_FIRST(size, MM(slli_epi##size)({0}, {1}), {2}), FIRST##size); \
  LW_ON(shift_first_right, V, 1, ONLY_FIRST(size, MM(right##i_epi##size)({0}, {1}), {2}),          \
        FIRST##size)
LW_SHIFTING(I32, 32, sra);
LW_SHIFTING(U32, 32, srl);

#define LW_SHIFTING_EACH(V, W, size, right)                                                        \
  LW_ON2(shift_each_left, V, W, 0.5, MM(sllv_epi##size)({0}, {1}));                                \
  LW_ON2(shift_each_right, V, W, 0.5, MM(right##v_epi##size)({0}, {1}));                           \
  LW_ON2(shift_each_first_left, V, W, 1, ONLY_FIRST(size, MM(sllv_epi##size)({0}, {1}), {2}),      \
         FIRST##size);                                                                             \
  LW_ON2(shift_each_first_right, V, W, 1, ONLY_FIRST(size, MM(right##v_epi##size)({0}, {1}), {2}), \
         FIRST##size)
#if LW_AVX2 && LW_BITS == LW_WIDEST
LW_SHIFTING_EACH(I32, I32, 32, sra);
LW_SHIFTING_EACH(U32, I32, 32, srl);
LW_SHIFTING_EACH(U32, U32, 32, srl);
#endif

LW_HELPER(
    TAGGED(lw_divide_epi32),
    "/* The quotient of two 32-bit integers, taken in double precision, truncates exactly. */\n",
    PI TAGGED(lw_divide_epi32)(PI a, int d) {
      const PD divisor = MM(set1_pd)(d);
      const PD low = MM(div_pd)(MM(cvtepi32_pd)(LOWER(a)), divisor);
      const PD high = MM(div_pd)(MM(cvtepi32_pd)(UPPER(a)), divisor);
      return JOINED(MM(cvttpd_epi32)(high), MM(cvttpd_epi32)(low));
    });
LW_ON(divide_by, I32, 16, TAGGED(lw_divide_epi32)({0}, {1}), TAGGED(lw_divide_epi32));

/// Floats to a row of integers in lanes of 32 bits, where C defines that.
#define LW_TRUNCATES(V, truncated)                                                              \
  LW_ON2(convert, V, F32, 0.5, truncated);                                                      \
  LW_ON2(convert_first, V, F32, 1, ONLY_FIRST(32, truncated, {1}), FIRST32);                    \
  LW_ON3(truncate_where, V, BOOL_BY32, F32, 1, ONLY_WHERE(32, truncated, {1}));                 \
  LW_ON3(truncate_first_where, V, BOOL_BY32, F32, 2, ONLY_FIRST_WHERE(32, truncated, {1}, {2}), \
         FIRST32)
LW_TRUNCATES(I32, MM(cvttps_epi32)({0}));

#include "elementary.h"
