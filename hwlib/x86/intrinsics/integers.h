// The intrinsics on integers at this width. Where the sign does not matter, the rows are signed;
// where the size does not either, they are of `int`.

LW_REAL_AS(SI(loadu), 0.5, SI(loadu)((const PI*)({0})), load<I32>);
LW_REAL_AS(SI(storeu), 1, SI(storeu)((PI*)({0}), {1}), store<I32>);
LW_REAL_AS(SI(load), 0.5, SI(loadu)((const PI*)({0})), load<I32>);
LW_REAL_AS(SI(store), 1, SI(storeu)((PI*)({0}), {1}), store<I32>);
LW_REAL(SI(setzero), 0.25, zero<I32>);
LW_REAL(AND, 0.33, bitwise_and<I32>);
LW_REAL(OR, 0.33, bitwise_or<I32>);
LW_REAL(XOR, 0.33, bitwise_xor<I32>);
LW_REAL(SI(andnot), 0.33, and_not<I32>);

#define LW_SUMS(V, size)                             \
  LW_REAL(MM(add_epi##size), 0.33, wrapping_add<V>); \
  LW_REAL(MM(sub_epi##size), 0.33, wrapping_subtract<V>)
LW_SUMS(I8, 8);
LW_SUMS(I16, 16);
LW_SUMS(I32, 32);
LW_SUMS(I64, 64);

#define LW_ORDERED(I, U, size)                    \
  LW_REAL(MM(set1_epi##size), 0.5, broadcast<I>); \
  LW_REAL(MM(min_epi##size), 0.5, minimum<I>);    \
  LW_REAL(MM(max_epi##size), 0.5, maximum<I>);    \
  LW_REAL(MM(min_epu##size), 0.5, minimum<U>);    \
  LW_REAL(MM(max_epu##size), 0.5, maximum<U>);    \
  LW_REAL(MM(abs_epi##size), 0.5, wrapping_magnitude<I>)
LW_ORDERED(I8, U8, 8);
LW_ORDERED(I16, U16, 16);
LW_ORDERED(I32, U32, 32);

#define LW_SATURATING(I, U, size)                           \
  LW_REAL(MM(adds_epi##size), 0.5, saturating_add<I>);      \
  LW_REAL(MM(adds_epu##size), 0.5, saturating_add<U>);      \
  LW_REAL(MM(subs_epi##size), 0.5, saturating_subtract<I>); \
  LW_REAL(MM(subs_epu##size), 0.5, saturating_subtract<U>); \
  LW_REAL(MM(avg_epu##size), 0.5, rounding_average<U>)
LW_SATURATING(I8, U8, 8);
LW_SATURATING(I16, U16, 16);

LW_REAL(MM(mullo_epi16), 0.5, wrapping_multiply<I16>);
LW_REAL(MM(mullo_epi32), 1, wrapping_multiply<I32>);
LW_REAL(MM(mulhi_epi16), 0.5, high_product<I16>);
LW_REAL(MM(mulhi_epu16), 0.5, unsigned_high_product<U16>);
LW_REAL(MM(mulhrs_epi16), 0.5, rounding_high_product<I16>);
LW_REAL(MM(mul_epi32), 0.5, multiply_even_lanes<I64, I32>);
LW_REAL(MM(mul_epu32), 0.5, multiply_even_lanes<U64, U32>);
LW_REAL(MM(madd_epi16), 0.5, dot_pairs<I32, I16>);
LW_REAL(MM(maddubs_epi16), 0.5, saturating_dot_pairs<I16, U8, I8>);
LW_REAL(MM(sad_epu8), 1, sum_distances<U64, U8>);

#define LW_SHIFTS(U, size)                           \
  LW_REAL(MM(slli_epi##size), 0.5, logical_left<U>); \
  LW_REAL(MM(srli_epi##size), 0.5, logical_right<U>)
LW_SHIFTS(U16, 16);
LW_SHIFTS(U32, 32);
LW_SHIFTS(U64, 64);
LW_REAL(MM(srai_epi16), 0.5, arithmetic_right<I16>);
LW_REAL(MM(srai_epi32), 0.5, arithmetic_right<I32>);

#if LW_AVX2
LW_LATER("avx2", MM(sllv_epi32), 0.5, logical_left_each<U32>);
LW_LATER("avx2", MM(sllv_epi64), 0.5, logical_left_each<U64>);
LW_LATER("avx2", MM(srlv_epi32), 0.5, logical_right_each<U32>);
LW_LATER("avx2", MM(srlv_epi64), 0.5, logical_right_each<U64>);
LW_LATER("avx2", MM(srav_epi32), 0.5, arithmetic_right_each<I32>);
#endif

#if LW_BITS == 512
LW_ORDERED(I64, U64, 64);
LW_REAL(MM(mullo_epi64), 3, wrapping_multiply<I64>);
LW_REAL(MM(srai_epi64), 1, arithmetic_right<I64>);
LW_REAL(MM(srav_epi64), 1, arithmetic_right_each<I64>);
#else
LW_REAL(MM(set1_epi64x), 0.5, broadcast<I64>);

#define LW_TESTS(V, size)                                   \
  LW_REAL(MM(cmpeq_epi##size), 0.5, minus_one_if_equal<V>); \
  LW_REAL(MM(cmpgt_epi##size), 0.5, minus_one_if_greater<V>)
LW_TESTS(I8, 8);
LW_TESTS(I16, 16);
LW_TESTS(I32, 32);
LW_TESTS(I64, 64);
LW_REAL(SI(testz), 1, share_no_bit<I32>);
LW_REAL(MM(movemask_epi8), 1, signs_of<I8>);
LW_REAL(MM(blendv_epi8), 1, blend_by_sign<I8>);

LW_REAL(MM(sign_epi8), 0.5, times_sign_of<I8>);
LW_REAL(MM(sign_epi16), 0.5, times_sign_of<I16>);
LW_REAL(MM(sign_epi32), 0.5, times_sign_of<I32>);
LW_REAL(MM(hadd_epi16), 2, wrapping_add_pairs<I16>);
LW_REAL(MM(hadd_epi32), 2, wrapping_add_pairs<I32>);
LW_REAL(MM(hsub_epi16), 2, wrapping_subtract_pairs<I16>);
LW_REAL(MM(hsub_epi32), 2, wrapping_subtract_pairs<I32>);
LW_REAL(MM(hadds_epi16), 2, saturating_add_pairs<I16>);
LW_REAL(MM(hsubs_epi16), 2, saturating_subtract_pairs<I16>);
#endif
