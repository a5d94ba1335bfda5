// The registers, and the lists of types over which families of instructions run.
#pragma once

#include "../neon/meanings/scalable.h"

constexpr lw::memory z{.registers = 32, .sizeless = true};
using f32xn = lw::row<z, float, LW_LANES_32, "svfloat32_t">;
using f64xn = lw::row<z, double, LW_LANES_64, "svfloat64_t">;
using f16xn = lw::row<z, _Float16, LW_LANES_16, "svfloat16_t">;
using i64xn = lw::row<z, long long, LW_LANES_64, "svint64_t">;
using u64xn = lw::row<z, unsigned long long, LW_LANES_64, "svuint64_t">;
using i32xn = lw::row<z, int, LW_LANES_32, "svint32_t">;
using u32xn = lw::row<z, unsigned, LW_LANES_32, "svuint32_t">;
using i16xn = lw::row<z, short, LW_LANES_16, "svint16_t">;
using u16xn = lw::row<z, unsigned short, LW_LANES_16, "svuint16_t">;
using i8xn = lw::row<z, signed char, LW_LANES_8, "svint8_t">;
using u8xn = lw::row<z, unsigned char, LW_LANES_8, "svuint8_t">;

// Elements in wider lanes, so that they line up with wider values. Integers of 8 and 16 bits are
// extended by their sign. The others fill the lower half of a lane, and the rest is unspecified.

constexpr lw::memory z_by16{.registers = 32, .sizeless = true};
using i8_by16 = lw::row<z_by16, signed char, LW_LANES_16, "svint16_t">;
using u8_by16 = lw::row<z_by16, unsigned char, LW_LANES_16, "svuint16_t">;

constexpr lw::memory z_by32{.registers = 32, .sizeless = true};
using f16_by32 = lw::row<z_by32, _Float16, LW_LANES_32, "svfloat16_t">;
using i16_by32 = lw::row<z_by32, short, LW_LANES_32, "svint32_t">;
using u16_by32 = lw::row<z_by32, unsigned short, LW_LANES_32, "svuint32_t">;
using i8_by32 = lw::row<z_by32, signed char, LW_LANES_32, "svint32_t">;
using u8_by32 = lw::row<z_by32, unsigned char, LW_LANES_32, "svuint32_t">;

constexpr lw::memory z_by64{.registers = 32, .sizeless = true};
using f32_by64 = lw::row<z_by64, float, LW_LANES_64, "svfloat32_t">;
using i32_by64 = lw::row<z_by64, int, LW_LANES_64, "svint32_t">;
using u32_by64 = lw::row<z_by64, unsigned, LW_LANES_64, "svuint32_t">;

// Predicates for lanes of each width. All their other bits are false.

constexpr lw::memory p_by32{.registers = 16, .sizeless = true};
using bool_by32 = lw::row<p_by32, bool, LW_LANES_32, "svbool_t">;
constexpr lw::memory p_by64{.registers = 16, .sizeless = true};
using bool_by64 = lw::row<p_by64, bool, LW_LANES_64, "svbool_t">;

/// The predicate of a whole row whose lanes have `w` bits, and that of its first `count` lanes.
#define LW_ALL(w) "svptrue_pat_b" #w "(SV_VL" LW_COUNT(w) ")"
#define LW_FIRST(w, count) "svwhilelt_b" #w "_s32(0, " count ")"
/// That of the machine's whole register.
#define LW_MACHINE(w) "svptrue_b" #w "()"

// A list calls `X(suffix, row, width of a lane, ...)` for each of its types.

#define LW_FLOATS(X, ...) X(f32, f32xn, 32, __VA_ARGS__) X(f64, f64xn, 64, __VA_ARGS__)
#define LW_NARROW_INTEGERS(X, ...) \
  X(s8, i8xn, 8, __VA_ARGS__)      \
  X(u8, u8xn, 8, __VA_ARGS__) X(s16, i16xn, 16, __VA_ARGS__) X(u16, u16xn, 16, __VA_ARGS__)
#define LW_INTEGERS_32(X, ...) X(s32, i32xn, 32, __VA_ARGS__) X(u32, u32xn, 32, __VA_ARGS__)
#define LW_INTEGERS_64(X, ...) X(s64, i64xn, 64, __VA_ARGS__) X(u64, u64xn, 64, __VA_ARGS__)
#define LW_INTEGERS_TO_32(X, ...) LW_NARROW_INTEGERS(X, __VA_ARGS__) LW_INTEGERS_32(X, __VA_ARGS__)
#define LW_INTEGERS(X, ...) LW_INTEGERS_TO_32(X, __VA_ARGS__) LW_INTEGERS_64(X, __VA_ARGS__)
#define LW_INTEGERS_BY_64(X, ...) \
  X(s32, i32_by64, 64, __VA_ARGS__) X(u32, u32_by64, 64, __VA_ARGS__)
#define LW_EXTENDED(X, ...)        \
  X(s16, i8_by16, 16, __VA_ARGS__) \
  X(u16, u8_by16, 16, __VA_ARGS__) \
  X(s32, i8_by32, 32, __VA_ARGS__) \
  X(u32, u8_by32, 32, __VA_ARGS__) \
  X(s32, i16_by32, 32, __VA_ARGS__) X(u32, u16_by32, 32, __VA_ARGS__)

#define LW_CALL(stem, t, w, operands) #stem "_" #t "_x(" LW_ALL(w) ", " LW_OPERANDS_##operands ")"

/// The `X` that declares an intrinsic such as `svadd_f32_x`, whose predicate the form supplies.
#define LW_INTRINSIC(t, V, w, stem, meaning, operands, cycles) \
  LW_INSTRUCTION(stem##_##t##_x, meaning<V>, cycles, LW_CALL(stem, t, w, operands))
/// The same under its meaning's name, for a row that shares its intrinsics with another.
#define LW_SHARED(t, V, w, stem, meaning, operands, cycles) \
  LW_ON(meaning, V, cycles, LW_CALL(stem, t, w, operands))
