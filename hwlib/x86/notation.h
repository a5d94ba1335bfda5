// How the x86 families are written. A family is a header with no guard, which a library includes
// once for each register width, after width128.h, width256.h or width512.h. Those define:
//
//   LW_BITS         the width
//   PICK(a, b, c)   `a` at 128 bits, `b` at 256 and `c` at 512
//   MM(add_ps)      _mm_add_ps, _mm256_add_ps or _mm512_add_ps
//   SI(loadu)       _mm_loadu_si128 and so on
//   TAGGED(lw_f)    a helper's name, which differs from width to width
//
// The library defines LW_REGISTERS, LW_WIDEST (its largest LW_BITS), and LW_AVX2 as 0 or 1.
// Forms and helpers are written as code, and become text once these have been expanded.
#pragma once

#include <loopwright/hardware.h>

#define LW_TEXT(...) LW_QUOTE(__VA_ARGS__)
#define LW_QUOTE(...) #__VA_ARGS__

// The C types of a register, and the features that bring most instructions on it.

#define PS PICK(__m128, __m256, __m512)
#define PD PICK(__m128d, __m256d, __m512d)
#define PI PICK(__m128i, __m256i, __m512i)
#define NEEDS PICK("sse4.2", "avx2", "avx512f avx512bw avx512dq")

// Rows that fill a register. A library that has other uses for the names of the narrow 128-bit ones
// defines LW_PACKED.

#ifndef LW_PACKED
#define LW_PACKED(row) row
#endif
#define F32 PICK(f32x4, f32x8, f32x16)
#define F64 PICK(f64x2, f64x4, f64x8)
#define I64 PICK(i64x2, i64x4, i64x8)
#define U64 PICK(u64x2, u64x4, u64x8)
#define I32 PICK(i32x4, i32x8, i32x16)
#define U32 PICK(u32x4, u32x8, u32x16)
#define I16 PICK(LW_PACKED(i16x8), i16x16, i16x32)
#define U16 PICK(LW_PACKED(u16x8), u16x16, u16x32)
#define I8 PICK(LW_PACKED(i8x16), i8x32, i8x64)
#define U8 PICK(LW_PACKED(u8x16), u8x32, u8x64)

// Rows with as many lanes as those of wider elements.

#define F32_BY64 PICK(f32x2, f32x4, f32x8)
#define I32_BY64 PICK(i32x2, i32x4, i32x8)
#define U32_BY64 PICK(u32x2, u32x4, u32x8)
#define BOOL_BY64 PICK(boolx2, boolx4, boolx8)
#define I16_BY32 PICK(i16x4, i16x8, i16x16)
#define U16_BY32 PICK(u16x4, u16x8, u16x16)
#define I8_BY32 PICK(i8x4, i8x8, i8x16)
#define U8_BY32 PICK(u8x4, u8x8, u8x16)
#define F16_BY32 PICK(, f16x8, f16x16)
#define BF16_BY32 PICK(, bf16x8, bf16x16)
#define BOOL_BY32 PICK(boolx4, boolx8, boolx16)
#define I8_BY16 PICK(i8x8, i8x16, i8x32)
#define U8_BY16 PICK(u8x8, u8x16, u8x32)

// Pieces of forms whose spelling is irregular. A `kind` is `ps` or `pd`.

#define AS_INTEGERS(kind, a) SI(cast##kind)(a)
#define AS_FLOATS(kind, a) AS_FLOATS_OF(kind)(a)
#define AS_FLOATS_OF(kind) \
  PICK(_mm_castsi128_##kind, _mm256_castsi256_##kind, _mm512_castsi512_##kind)
#define SET64 PICK(_mm_set1_epi64x, _mm256_set1_epi64x, _mm512_set1_epi64)
#define AND PICK(_mm_and_si128, _mm256_and_si256, _mm512_and_si512)
#define OR PICK(_mm_or_si128, _mm256_or_si256, _mm512_or_si512)
#define XOR PICK(_mm_xor_si128, _mm256_xor_si256, _mm512_xor_si512)
#define INVERTED(a) XOR(a, MM(set1_epi32)(-1))
#define LANES32                                                               \
  PICK(_mm_setr_epi32(0, 1, 2, 3), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), \
       _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
#define LANES64                                              \
  PICK(_mm_set_epi64x(1, 0), _mm256_setr_epi64x(0, 1, 2, 3), \
       _mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7))
/// Half of a register of integers, in a register of at least 128 bits.
#define LOWER(a) PICK(a, _mm256_castsi256_si128(a), _mm512_castsi512_si256(a))
#define UPPER(a) \
  PICK(_mm_unpackhi_epi64(a, a), _mm256_extracti128_si256(a, 1), _mm512_extracti64x4_epi64(a, 1))
#define JOINED(high, low)                                          \
  PICK(_mm_unpacklo_epi64(low, high), _mm256_set_m128i(high, low), \
       _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1))

// Intrinsics under their own names. The meaning comes last.

#define LW_NEEDING(needed, name, cycles, ...) \
  constexpr lw::instruction name {            \
    __VA_ARGS__, { needed, cycles }           \
  }
#define LW_REAL(name, cycles, ...) LW_NEEDING(NEEDS, name, cycles, __VA_ARGS__)
/// One that came later than the narrower registers, with this feature.
#define LW_LATER(needed, name, cycles, ...) \
  LW_NEEDING(PICK(needed, needed, NEEDS), name, cycles, __VA_ARGS__)
/// One that is printed with a cast, or as a relative that asks less of its operands.
#define LW_REAL_AS(name, cycles, form, ...)       \
  constexpr lw::instruction name {                \
    __VA_ARGS__, { NEEDS, cycles, LW_TEXT(form) } \
  }

// Instructions that are named by their meaning and their rows, such as `negate_f32x8` and
// `convert_f32x8_i32x8`. A helper may follow the form.

#define LW_ON(meaning, V, ...) LW_DECLARE(LW_NAME(meaning, V), (meaning<V>), __VA_ARGS__)
#define LW_ON2(meaning, V, W, ...) LW_DECLARE(LW_NAME2(meaning, V, W), (meaning<V, W>), __VA_ARGS__)
/// For a meaning with a third row, which the first two imply.
#define LW_ON3(meaning, V, W, X, ...) \
  LW_DECLARE(LW_NAME2(meaning, V, W), (meaning<V, W, X>), __VA_ARGS__)
#define LW_NAME(meaning, V) meaning##_##V
#define LW_NAME2(meaning, V, W) meaning##_##V##_##W
#define LW_BARE(...) __VA_ARGS__
#define LW_DECLARE(name, meaning, cycles, form, ...)                \
  constexpr lw::instruction name {                                  \
    LW_BARE meaning, { NEEDS, cycles, LW_QUOTE(form), __VA_ARGS__ } \
  }

/// A constant with the name of the function that it defines.
#define LW_HELPER(name, comment, ...) \
  constexpr const char* name = comment LW_TEXT(static inline __VA_ARGS__)

/// The moves of a row of integers that fills a register.
#define LW_MOVES(V, broadcast_form)                 \
  LW_ON(load, V, 0.5, SI(loadu)((const PI*)({0}))); \
  LW_ON(store, V, 1, SI(storeu)((PI*)({0}), {1}));  \
  LW_ON(broadcast, V, 0.5, broadcast_form);         \
  LW_ON(copy, V, 0, {0})

#define LW_SAME_BITS(V, W)       \
  LW_ON2(convert, V, W, 0, {0}); \
  LW_ON2(convert, W, V, 0, {0})
