// Loads, stores, broadcasts, tails and gathers.
#pragma once

#include "meanings/shuffles.h"
#include "rows.h"

#define LW_FLOAT_MOVES(q, t, V)          \
  LW_INTRINSIC(t, V, vld1##q, load, 0.5) \
  LW_INTRINSIC(t, V, vst1##q, store, 1)  \
  LW_INTRINSIC(t, V, vdup##q##_n, broadcast, 0.5)
LW_FLOAT_MOVES(q, f32, f32x4)
LW_FLOAT_MOVES(q, f64, f64x2)
LW_FLOAT_MOVES(, f32, f32x2)

// An array of integers may be of another type with the same bits, such as `char` or `long long`.
#define LW_INTEGER_MOVES(q, t, V, Element)                                                     \
  LW_INSTRUCTION(vld1##q##_##t, load<V>, 0.5, "vld1" #q "_" #t "((const " #Element "*)({0}))") \
  LW_INSTRUCTION(vst1##q##_##t, store<V>, 1, "vst1" #q "_" #t "((" #Element "*)({0}), {1})")   \
  LW_INTRINSIC(t, V, vdup##q##_n, broadcast, 0.5)
#define LW_BOTH_LENGTHS(t, Whole, Half, Element) \
  LW_INTEGER_MOVES(q, t, Whole, Element) LW_INTEGER_MOVES(, t, Half, Element)
LW_BOTH_LENGTHS(s8, i8x16, i8x8, int8_t)
LW_BOTH_LENGTHS(u8, u8x16, u8x8, uint8_t)
LW_BOTH_LENGTHS(s16, i16x8, i16x4, int16_t)
LW_BOTH_LENGTHS(u16, u16x8, u16x4, uint16_t)
LW_BOTH_LENGTHS(s32, i32x4, i32x2, int32_t)
LW_BOTH_LENGTHS(u32, u32x4, u32x2, uint32_t)
LW_INTEGER_MOVES(q, s64, i64x2, int64_t)
LW_INTEGER_MOVES(q, u64, u64x2, uint64_t)

LW_FLOATS(LW_INTRINSIC, vld1q_dup, load_into_all, 0.5)
LW_FLOATS(LW_INTRINSIC, vld1q_lane, load_into_lane, 1)
LW_FLOATS(LW_INTRINSIC, vst1q_lane, store_from_lane, 1)

// LD1R takes a turn in a vector pipe. A scalar load does not, and compilers then multiply by lane.
// The `asm` also keeps g++ from loading a whole tile's factors first, which would spill the tile.
#define LW_LOAD_FOR_LANES(t, V, Vector, Element)                                        \
  LW_ON(load_into_all, V, 0.4, "lw_spread_" #t "({0})",                                 \
        "/* Loads a scalar register, here, so that a product can take it by lane. */\n" \
        "static inline " #Vector " lw_spread_" #t "(const " #Element                    \
        "* p) {"                                                                        \
        "const " #Element                                                               \
        " x = *p; __asm__ volatile(\"\" : : \"w\"(x));"                                 \
        "return vdupq_n_" #t "(x); }")
LW_LOAD_FOR_LANES(f32, f32x4, float32x4_t, float)
LW_LOAD_FOR_LANES(f64, f64x2, float64x2_t, double)

/// `S` is the signed row whose lanes are as wide as `V`'s, and `s` is its suffix.
#define LW_TAILS(V, Vector, Element, lanes, q, t, S, s)                                  \
  LW_ON(copy, V, 0, "{0}")                                                               \
  LW_ON(load_first, V, lanes, "lw_load_first_" #V "({0}, {1})",                          \
        LW_LANE_LOADER("lw_load_first_" #V, Vector, Element, lanes, "int count",         \
                       "if (l < count) r[l] = p[l];"))                                   \
  LW_ON(store_first, V, lanes, "lw_store_first_" #V "({0}, {1}, {2})",                   \
        LW_LANE_STORER("lw_store_first_" #V, Element, lanes, "int count, " #Vector " a", \
                       "if (l < count) p[l] = a[l];"))                                   \
  LW_ON(keep_first, V, 2,                                                                \
        "vbsl" #q "_" #t "(vcltz" #q "_" #s "(lw_lanes_past_" #S "({2})), {0}, {1})",    \
        lanes_past_##S)
LW_TAILS(f32x4, float32x4_t, float, 4, q, f32, i32x4, s32)
LW_TAILS(f64x2, float64x2_t, double, 2, q, f64, i64x2, s64)
LW_TAILS(i64x2, int64x2_t, int64_t, 2, q, s64, i64x2, s64)
LW_TAILS(u64x2, uint64x2_t, uint64_t, 2, q, u64, i64x2, s64)
LW_TAILS(i32x4, int32x4_t, int32_t, 4, q, s32, i32x4, s32)
LW_TAILS(u32x4, uint32x4_t, uint32_t, 4, q, u32, i32x4, s32)
LW_TAILS(i16x8, int16x8_t, int16_t, 8, q, s16, i16x8, s16)
LW_TAILS(u16x8, uint16x8_t, uint16_t, 8, q, u16, i16x8, s16)
LW_TAILS(i8x16, int8x16_t, int8_t, 16, q, s8, i8x16, s8)
LW_TAILS(u8x16, uint8x16_t, uint8_t, 16, q, u8, i8x16, s8)
LW_TAILS(f32x2, float32x2_t, float, 2, , f32, i32x2, s32)
LW_TAILS(i32x2, int32x2_t, int32_t, 2, , s32, i32x2, s32)
LW_TAILS(u32x2, uint32x2_t, uint32_t, 2, , u32, i32x2, s32)
LW_TAILS(i16x4, int16x4_t, int16_t, 4, , s16, i16x4, s16)
LW_TAILS(u16x4, uint16x4_t, uint16_t, 4, , u16, i16x4, s16)
LW_TAILS(i8x8, int8x8_t, int8_t, 8, , s8, i8x8, s8)
LW_TAILS(u8x8, uint8x8_t, uint8_t, 8, , u8, i8x8, s8)
LW_TAILS(i8x4, int32x4_t, int8_t, 4, q, s32, i32x4, s32)
LW_TAILS(u8x4, uint32x4_t, uint8_t, 4, q, u32, i32x4, s32)

// Four bytes in 32-bit lanes. `s` is the letter of their sign.
#define LW_FOUR_BYTES(V, Vector, s)                                                               \
  constexpr const char* load_four_##s##8 =                                                        \
      "static inline " #Vector " lw_load_" #V                                                     \
      "(const void* p) {"                                                                         \
      "uint32_t bytes; __builtin_memcpy(&bytes, p, 4);"                                           \
      "return vmovl_" #s "16(vget_low_" #s "16(vmovl_" #s "8(vcreate_" #s "8(bytes)))); }";       \
  LW_ON(load, V, 1.5, "lw_load_" #V "({0})", load_four_##s##8)                                    \
  LW_ON(store, V, 2, "lw_store_" #V "({0}, {1})",                                                 \
        "static inline void lw_store_" #V "(void* p, " #Vector                                    \
        " a) {"                                                                                   \
        "const uint8x8_t halves = vreinterpret_u8_" #s "16(vmovn_" #s                             \
        "32(a));"                                                                                 \
        "const uint32_t bytes = vget_lane_u32(vreinterpret_u32_u8(vuzp1_u8(halves, halves)), 0);" \
        "__builtin_memcpy(p, &bytes, 4); }")                                                      \
  LW_ON(broadcast, V, 0.5, "vdupq_n_" #s "32({0})")
LW_FOUR_BYTES(i8x4, int32x4_t, s)
LW_FOUR_BYTES(u8x4, uint32x4_t, u)

#define LW_GATHER_HELPER(V, Vector, Element, lanes)                                           \
  LW_LANE_LOADER("lw_gather_" #V, Vector, Element, lanes, "int32x" #lanes "_t at, int count", \
                 "if (l < count) r[l] = p[at[l]];")
/// `offsets` makes signed 32-bit lanes from the row {1}, of type `W`.
#define LW_GATHERS(V, Vector, Element, lanes, W, offsets)                           \
  LW_ON2(gather, V, W, 2 * lanes, "lw_gather_" #V "({0}, " offsets ", " #lanes ")", \
         LW_GATHER_HELPER(V, Vector, Element, lanes))                               \
  LW_ON2(gather_first, V, W, 2 * lanes, "lw_gather_" #V "({0}, " offsets ", {2})",  \
         LW_GATHER_HELPER(V, Vector, Element, lanes))
#define LW_GATHERS_OF_4(V, Vector, Element)                             \
  LW_GATHERS(V, Vector, Element, 4, i32x4, "{1}")                       \
  LW_GATHERS(V, Vector, Element, 4, u8x4, "vreinterpretq_s32_u32({1})") \
  LW_GATHERS(V, Vector, Element, 4, u16x4, "vreinterpretq_s32_u32(vmovl_u16({1}))")
LW_GATHERS_OF_4(f32x4, float32x4_t, float)
LW_GATHERS_OF_4(i32x4, int32x4_t, int32_t)
LW_GATHERS_OF_4(u32x4, uint32x4_t, uint32_t)
LW_GATHERS(f64x2, float64x2_t, double, 2, i32x2, "{1}")
