// The intrinsics on floats and doubles at this width. Aligned moves are printed as unaligned ones,
// since a description cannot ask for alignment.

#define LW_FLOATS(V, kind)                                                       \
  LW_REAL(MM(loadu_##kind), 0.5, load<V>);                                       \
  LW_REAL(MM(storeu_##kind), 1, store<V>);                                       \
  LW_REAL_AS(MM(load_##kind), 0.5, MM(loadu_##kind)({0}), load<V>);              \
  LW_REAL_AS(MM(store_##kind), 1, MM(storeu_##kind)({0}, {1}), store<V>);        \
  LW_REAL(MM(set1_##kind), 0.5, broadcast<V>);                                   \
  LW_REAL(MM(setzero_##kind), 0.25, zero<V>);                                    \
  LW_REAL(MM(add_##kind), 0.5, add<V>);                                          \
  LW_REAL(MM(sub_##kind), 0.5, subtract<V>);                                     \
  LW_REAL(MM(mul_##kind), 0.5, multiply<V>);                                     \
  LW_REAL(MM(div_##kind), PICK(3, 5, 11) * width_of<V> / 32.0, divide<V>);       \
  LW_REAL(MM(sqrt_##kind), PICK(3, 6, 19) * width_of<V> / 32.0, square_root<V>); \
  LW_REAL(MM(min_##kind), 0.5, minimum_or_second<V>);                            \
  LW_REAL(MM(max_##kind), 0.5, maximum_or_second<V>);                            \
  LW_REAL(MM(floor_##kind), 1, round_down<V>);                                   \
  LW_REAL(MM(ceil_##kind), 1, round_up<V>);                                      \
  LW_REAL(MM(and_##kind), 0.33, float_and<V>);                                   \
  LW_REAL(MM(or_##kind), 0.33, float_or<V>);                                     \
  LW_REAL(MM(xor_##kind), 0.33, float_xor<V>);                                   \
  LW_REAL(MM(andnot_##kind), 0.33, float_and_not<V>)
LW_FLOATS(F32, ps);
LW_FLOATS(F64, pd);

#if LW_AVX2
#define LW_FUSED(V, kind)                                 \
  LW_LATER("fma", MM(fmadd_##kind), 0.5, fmadd<V>);       \
  LW_LATER("fma", MM(fmsub_##kind), 0.5, fmsub<V>);       \
  LW_LATER("fma", MM(fnmadd_##kind), 0.5, fnmadd<V>);     \
  LW_LATER("fma", MM(fnmsub_##kind), 0.5, fnmsub<V>);     \
  LW_LATER("fma", MM(fmaddsub_##kind), 0.5, fmaddsub<V>); \
  LW_LATER("fma", MM(fmsubadd_##kind), 0.5, fmsubadd<V>)
LW_FUSED(F32, ps);
LW_FUSED(F64, pd);
#endif

// AVX-512 dropped these, or does them with mask registers.

#if LW_BITS < 512
#define LW_BEFORE_MASKS(V, kind)                         \
  LW_REAL(MM(addsub_##kind), 0.5, subtract_then_add<V>); \
  LW_REAL(MM(hadd_##kind), 2, add_pairs<V>);             \
  LW_REAL(MM(hsub_##kind), 2, subtract_pairs<V>);        \
  LW_REAL(MM(round_##kind), 1, round_by_mode<V>);        \
  LW_REAL(MM(blend_##kind), 0.33, blend_by_bits<V>);     \
  LW_REAL(MM(blendv_##kind), 1, blend_by_float_sign<V>); \
  LW_REAL(MM(movemask_##kind), 1, float_signs<V>)
LW_BEFORE_MASKS(F32, ps);
LW_BEFORE_MASKS(F64, pd);
#if LW_AVX2
LW_LATER("avx", MM(cmp_ps), 0.5, ones_by_predicate<F32>);
LW_LATER("avx", MM(cmp_pd), 0.5, ones_by_predicate<F64>);
LW_LATER("avx", MM(broadcast_ss), 0.5, load_repeated<F32>);
LW_LATER("avx2", MM(i32gather_ps), 8, gather_scaled<F32, I32>);
LW_LATER("avx2", MM(i32gather_epi32), 8, gather_scaled<I32, I32>);
LW_LATER("avx2", MM(i32gather_pd), 6, gather_scaled<F64, i32x4>);
LW_LATER("avx2", MM(i64gather_pd), 6, gather_scaled<F64, I64>);
#endif
#endif
