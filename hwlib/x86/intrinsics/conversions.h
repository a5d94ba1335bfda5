// The intrinsics at this width that convert, widen, narrow or reinterpret.

LW_REAL(SI(castps), 0, same_bits<I32, F32>);
LW_REAL(SI(castpd), 0, same_bits<I64, F64>);
LW_REAL(AS_FLOATS_OF(ps), 0, same_bits<F32, I32>);
LW_REAL(AS_FLOATS_OF(pd), 0, same_bits<F64, I64>);
LW_REAL(MM(castps_pd), 0, joined_bits<F64, F32>);
LW_REAL(MM(castpd_ps), 0, split_bits<F32, F64>);

// The rows of a register that is half as wide, but at least 128 bits.
#define LW_HALF(row128, row256) PICK(row128, row128, row256)
#define LW_HALF_F32 LW_HALF(f32x4, f32x8)
#define LW_HALF_I32 LW_HALF(i32x4, i32x8)

LW_REAL(MM(cvtepi32_ps), 0.5, convert<F32, I32>);
LW_REAL(MM(cvtps_epi32), 0.5, round_to_int<I32, F32>);
LW_REAL(MM(cvttps_epi32), 0.5, truncate_to_int<I32, F32>);
LW_REAL(MM(cvtepi32_pd), 1, convert<F64, LW_HALF_I32>);
LW_REAL(MM(cvtpd_epi32), 1, round_to_int<LW_HALF_I32, F64>);
LW_REAL(MM(cvttpd_epi32), 1, truncate_to_int<LW_HALF_I32, F64>);
LW_REAL(MM(cvtps_pd), 1, convert<F64, LW_HALF_F32>);
LW_REAL(MM(cvtpd_ps), 1, PICK(convert_and_clear, convert, convert) < LW_HALF_F32, F64 >);

#define LW_WIDENS(s, packed8, packed16)                                          \
  LW_REAL(MM(cvtep##s##8_epi16), 1, convert<I16, LW_HALF(packed8, s##8x32)>);    \
  LW_REAL(MM(cvtep##s##8_epi32), 1, convert<I32, packed8>);                      \
  LW_REAL(MM(cvtep##s##8_epi64), 1, convert<I64, packed8>);                      \
  LW_REAL(MM(cvtep##s##16_epi32), 1, convert<I32, LW_HALF(packed16, s##16x16)>); \
  LW_REAL(MM(cvtep##s##16_epi64), 1, convert<I64, packed16>);                    \
  LW_REAL(MM(cvtep##s##32_epi64), 1, convert<I64, LW_HALF(s##32x4, s##32x8)>)
LW_WIDENS(i, LW_PACKED(i8x16), LW_PACKED(i16x8));
LW_WIDENS(u, LW_PACKED(u8x16), LW_PACKED(u16x8));

LW_REAL(MM(packs_epi16), 1, saturating_pack<I8, I16>);
LW_REAL(MM(packus_epi16), 1, saturating_pack<U8, I16>);
LW_REAL(MM(packs_epi32), 1, saturating_pack<I16, I32>);
LW_REAL(MM(packus_epi32), 1, saturating_pack<U16, I32>);

#if LW_AVX2
LW_LATER("f16c", MM(cvtph_ps), 1, convert<F32, LW_HALF(f16x8, f16x16)>);
LW_LATER("f16c", MM(cvtps_ph), 1, convert_to_nearest<LW_HALF(f16x8, f16x16), F32>);
#endif
