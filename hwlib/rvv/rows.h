// The registers, and the lists of types over which families of instructions run.
#pragma once

#include "../neon/meanings/scalable.h"

constexpr lw::memory v{.registers = 32, .sizeless = true};
using f32m1 = lw::row<v, float, LW_LANES_32, "vfloat32m1_t">;
using f64m1 = lw::row<v, double, LW_LANES_64, "vfloat64m1_t">;
using i64m1 = lw::row<v, long long, LW_LANES_64, "vint64m1_t">;
using u64m1 = lw::row<v, unsigned long long, LW_LANES_64, "vuint64m1_t">;
using i32m1 = lw::row<v, int, LW_LANES_32, "vint32m1_t">;
using u32m1 = lw::row<v, unsigned, LW_LANES_32, "vuint32m1_t">;
using i16m1 = lw::row<v, short, LW_LANES_16, "vint16m1_t">;
using u16m1 = lw::row<v, unsigned short, LW_LANES_16, "vuint16m1_t">;
using i8m1 = lw::row<v, signed char, LW_LANES_8, "vint8m1_t">;
using u8m1 = lw::row<v, unsigned char, LW_LANES_8, "vuint8m1_t">;

// Fractions of a register, with as many lanes as a whole one of wider values, and their masks.

constexpr lw::memory v_by16{.registers = 32, .sizeless = true};
using i8mf2 = lw::row<v_by16, signed char, LW_LANES_16, "vint8mf2_t">;
using u8mf2 = lw::row<v_by16, unsigned char, LW_LANES_16, "vuint8mf2_t">;

constexpr lw::memory v_by32{.registers = 32, .sizeless = true};
using b32 = lw::row<v_by32, bool, LW_LANES_32, "vbool32_t">;
using i16mf2 = lw::row<v_by32, short, LW_LANES_32, "vint16mf2_t">;
using u16mf2 = lw::row<v_by32, unsigned short, LW_LANES_32, "vuint16mf2_t">;
using i8mf4 = lw::row<v_by32, signed char, LW_LANES_32, "vint8mf4_t">;
using u8mf4 = lw::row<v_by32, unsigned char, LW_LANES_32, "vuint8mf4_t">;

constexpr lw::memory v_by64{.registers = 32, .sizeless = true};
using b64 = lw::row<v_by64, bool, LW_LANES_64, "vbool64_t">;
using f32mf2 = lw::row<v_by64, float, LW_LANES_64, "vfloat32mf2_t">;
using i32mf2 = lw::row<v_by64, int, LW_LANES_64, "vint32mf2_t">;
using u32mf2 = lw::row<v_by64, unsigned, LW_LANES_64, "vuint32mf2_t">;

// A list calls `X(row, w, u, ...)` for each of its types. The row is named as the intrinsics'
// suffix, and has as many lanes as one of `w`-bit values. `u` is what a mnemonic gains without a
// sign.

#define LW_WHOLE_FLOATS(X, ...) X(f32m1, 32, , __VA_ARGS__) X(f64m1, 64, , __VA_ARGS__)
#define LW_FLOATS(X, ...) LW_WHOLE_FLOATS(X, __VA_ARGS__) X(f32mf2, 64, , __VA_ARGS__)
#define LW_BOTH_SIGNS(X, rest, w, ...) X(i##rest, w, , __VA_ARGS__) X(u##rest, w, u, __VA_ARGS__)
#define LW_INTEGERS_TO_32(X, ...)       \
  LW_BOTH_SIGNS(X, 8m1, 8, __VA_ARGS__) \
  LW_BOTH_SIGNS(X, 16m1, 16, __VA_ARGS__) LW_BOTH_SIGNS(X, 32m1, 32, __VA_ARGS__)
#define LW_WHOLE_INTEGERS(X, ...) \
  LW_INTEGERS_TO_32(X, __VA_ARGS__) LW_BOTH_SIGNS(X, 64m1, 64, __VA_ARGS__)
#define LW_WIDE_INTEGERS(X, ...)          \
  LW_BOTH_SIGNS(X, 32m1, 32, __VA_ARGS__) \
  LW_BOTH_SIGNS(X, 64m1, 64, __VA_ARGS__) LW_BOTH_SIGNS(X, 32mf2, 64, __VA_ARGS__)
#define LW_NARROW_BESIDE_32(X, ...) \
  LW_BOTH_SIGNS(X, 8mf4, 32, __VA_ARGS__) LW_BOTH_SIGNS(X, 16mf2, 32, __VA_ARGS__)

/// A call of the intrinsic `__riscv_stem_V` on some lanes, and on all of a row.
#define LW_CALL_ON(stem, V, operands, count) "__riscv_" #stem "_" #V "(" operands ", " count ")"
#define LW_CALL(stem, V, w, operands) LW_CALL_ON(stem, V, operands, LW_COUNT(w))
#define LW_ZERO(V, w) LW_CALL(vmv_v_x, V, w, "0")
#define LW_FLOAT_ZERO(V, w) LW_CALL(vfmv_v_f, V, w, "0")

/// Declares an intrinsic such as `__riscv_vadd_vv_i32m1`, whose length the form gives.
#define LW_INTRINSIC(V, w, stem, meaning, operands, cycles) \
  LW_INSTRUCTION(__riscv_##stem##_##V, meaning<V>, cycles,  \
                 LW_CALL(stem, V, w, LW_OPERANDS_##operands))
