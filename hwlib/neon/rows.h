// The registers, and the lists of types over which families of instructions run.
#pragma once

#include "meanings/declare.h"

constexpr lw::memory v128{.registers = 32};
using f32x4 = lw::row<v128, float, 4, "float32x4_t">;
using f64x2 = lw::row<v128, double, 2, "float64x2_t">;
using f16x8 = lw::row<v128, _Float16, 8, "float16x8_t">;
using i64x2 = lw::row<v128, long long, 2, "int64x2_t">;
using u64x2 = lw::row<v128, unsigned long long, 2, "uint64x2_t">;
using i32x4 = lw::row<v128, int, 4, "int32x4_t">;
using u32x4 = lw::row<v128, unsigned, 4, "uint32x4_t">;
using i16x8 = lw::row<v128, short, 8, "int16x8_t">;
using u16x8 = lw::row<v128, unsigned short, 8, "uint16x8_t">;
using i8x16 = lw::row<v128, signed char, 16, "int8x16_t">;
using u8x16 = lw::row<v128, unsigned char, 16, "uint8x16_t">;

// Their lower halves, which line up with values of twice the width.

constexpr lw::memory v64{.registers = 32};
using f32x2 = lw::row<v64, float, 2, "float32x2_t">;
using f16x4 = lw::row<v64, _Float16, 4, "float16x4_t">;
using i32x2 = lw::row<v64, int, 2, "int32x2_t">;
using u32x2 = lw::row<v64, unsigned, 2, "uint32x2_t">;
using i16x4 = lw::row<v64, short, 4, "int16x4_t">;
using u16x4 = lw::row<v64, unsigned short, 4, "uint16x4_t">;
using i8x8 = lw::row<v64, signed char, 8, "int8x8_t">;
using u8x8 = lw::row<v64, unsigned char, 8, "uint8x8_t">;

// Each element in a wider lane. An integer is extended by its sign, and `true` is all ones.

constexpr lw::memory v128_by32{.registers = 32};
using boolx4 = lw::row<v128_by32, bool, 4, "uint32x4_t">;
using i8x4 = lw::row<v128_by32, signed char, 4, "int32x4_t">;
using u8x4 = lw::row<v128_by32, unsigned char, 4, "uint32x4_t">;

constexpr lw::memory v128_by64{.registers = 32};
using boolx2 = lw::row<v128_by64, bool, 2, "uint64x2_t">;

// A list calls `X(suffix, row, ...)` for each of its types.

#define LW_FLOATS(X, ...) X(f32, f32x4, __VA_ARGS__) X(f64, f64x2, __VA_ARGS__)
#define LW_NARROW_INTEGERS(X, ...) \
  X(s8, i8x16, __VA_ARGS__)        \
  X(u8, u8x16, __VA_ARGS__) X(s16, i16x8, __VA_ARGS__) X(u16, u16x8, __VA_ARGS__)
#define LW_INTEGERS_32(X, ...) X(s32, i32x4, __VA_ARGS__) X(u32, u32x4, __VA_ARGS__)
#define LW_INTEGERS_TO_32(X, ...) LW_NARROW_INTEGERS(X, __VA_ARGS__) LW_INTEGERS_32(X, __VA_ARGS__)
#define LW_INTEGERS_64(X, ...) X(s64, i64x2, __VA_ARGS__) X(u64, u64x2, __VA_ARGS__)
#define LW_INTEGERS(X, ...) LW_INTEGERS_TO_32(X, __VA_ARGS__) LW_INTEGERS_64(X, __VA_ARGS__)
#define LW_NUMBERS(X, ...) LW_FLOATS(X, __VA_ARGS__) LW_INTEGERS(X, __VA_ARGS__)
#define LW_HALVES_32(X, ...) X(s32, i32x2, __VA_ARGS__) X(u32, u32x2, __VA_ARGS__)
#define LW_INTEGER_HALVES(X, ...) \
  X(s8, i8x8, __VA_ARGS__)        \
  X(u8, u8x8, __VA_ARGS__)        \
  X(s16, i16x4, __VA_ARGS__) X(u16, u16x4, __VA_ARGS__) LW_HALVES_32(X, __VA_ARGS__)

/// The `X` that declares the intrinsic `stem_suffix`, such as `vaddq_f32`.
#define LW_INTRINSIC(t, V, stem, meaning, cycles) LW_INSTRUCTION(stem##_##t, meaning<V>, cycles)
/// The same for a meaning with one more argument.
#define LW_INTRINSIC2(t, V, stem, meaning, second, cycles) \
  LW_INSTRUCTION(stem##_##t, (meaning<V, second>), cycles)

/// Defines `lw_lanes_past_V`, from which masks of lane numbers are made. `V` is a signed row.
#define LW_LANES_PAST(V, Vector, broadcast, count, ...)             \
  constexpr const char* lanes_past_##V =                            \
      "/* Each lane's number less n, which is clamped to fit. */\n" \
      "static inline " #Vector " lw_lanes_past_" #V                 \
      "(long long n) {"                                             \
      "const " #Vector " lanes = {" #__VA_ARGS__                    \
      "};"                                                          \
      "return lanes - " #broadcast "(n < -1 ? -1 : n > " #count " ? " #count " : n); }";
LW_LANES_PAST(i8x16, int8x16_t, vdupq_n_s8, 16, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14,
              15)
LW_LANES_PAST(i16x8, int16x8_t, vdupq_n_s16, 8, 0, 1, 2, 3, 4, 5, 6, 7)
LW_LANES_PAST(i32x4, int32x4_t, vdupq_n_s32, 4, 0, 1, 2, 3)
LW_LANES_PAST(i64x2, int64x2_t, vdupq_n_s64, 2, 0, 1)
LW_LANES_PAST(i8x8, int8x8_t, vdup_n_s8, 8, 0, 1, 2, 3, 4, 5, 6, 7)
LW_LANES_PAST(i16x4, int16x4_t, vdup_n_s16, 4, 0, 1, 2, 3)
LW_LANES_PAST(i32x2, int32x2_t, vdup_n_s32, 2, 0, 1)

/// The mask of the first `count` of four lanes, which needs `lanes_past_i32x4`.
#define LW_FIRST_OF_4(count) "vcltzq_s32(lw_lanes_past_i32x4(" count "))"

// NEON has no masked accesses, so helpers touch each lane by itself. Their pointer `p` may alias
// anything, since `int64_t` is only one of C's two 64-bit types.

#define LW_POINTER(Element, qualifier)                                                             \
  "typedef " #Element " __attribute__((may_alias)) element;" qualifier " element* p = (" qualifier \
  " element*)address;"
#define LW_LANE_BY_LANE(lanes, statement) \
  "\n#pragma GCC unroll " #lanes "\nfor (int l = 0; l < " #lanes "; ++l) {" statement "}"
#define LW_LANE_LOADER(name, Vector, Element, lanes, parameters, statement)               \
  "static inline " #Vector " " name "(const void* address, " parameters ") {" LW_POINTER( \
      Element, "const") #Vector " r = {0};" LW_LANE_BY_LANE(lanes, statement) "return r; }"
#define LW_LANE_STORER(name, Element, lanes, parameters, statement)                      \
  "static inline void " name "(void* address, " parameters ") {" LW_POINTER(Element, "") \
      LW_LANE_BY_LANE(lanes, statement) "}"
