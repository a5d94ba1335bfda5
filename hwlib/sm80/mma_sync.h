// mma.sync and ldmatrix. A factor's fragment has 16 rows of 32 bytes, which run along the depth: it
// is four matrices of 8 rows of 16 bytes, one in each register.
#pragma once

#include "tiles.h"

constexpr lw::memory mma_sum{.registers = 31, .rows = 16, .owner = lw::team::warp};
constexpr lw::memory mma_left{.registers = 63, .rows = 16, .owner = lw::team::warp};
constexpr lw::memory mma_right{.registers = 63, .rows = 16, .owner = lw::team::warp};

using mma_sum_f32 = lw::fragment<mma_sum, float, 16, "lw_fragment<float, 8>">;
using mma_sum_i32 = lw::fragment<mma_sum, int, 16, "lw_fragment<int, 8>">;

LW_SUM_MOVES(mma_sum_f32, 1, warp)
LW_SUM_MOVES(mma_sum_i32, 1, warp)

namespace tiles {

template <const lw::memory& Memory, class T>
using factor = lw::fragment<Memory, T, 32 / sizeof(T), "lw_fragment<unsigned, 4>">;

/// The window starts where the swizzle's pattern does, so that `column` says which pieces to take.
template <class F, bool Turned>
void load_swizzled(F f, window_of<F, &shared_swizzled128> from, index stride, index column) {
  lw::aligned(from, 1024);
  lw::assume(stride == kElements<F, 128>);
  lw::assume(0 <= column && column <= kElements<F, 96> && column % kElements<F, 16> == 0);
  for (index i = 0; i < F::rows; ++i)
    for (index j = 0; j < F::lanes; ++j) f[i][j] = from[Turned ? j : i][column + (Turned ? i : j)];
}

}  // namespace tiles

#define LW_LDMATRIX_HELPER(name, modifier)                                                        \
  LW_SHARED_ADDRESS LW_FRAGMENT                                                                   \
      "// The row that this lane names to ldmatrix, in a square of four matrices. With Down, "    \
      "the\n"                                                                                     \
      "// second lies below the first, and otherwise beside it.\n"                                \
      "template <bool Down, bool Swizzled, class T>\n"                                            \
      "static __device__ __forceinline__ unsigned lw_matrix_row(const T* rows, unsigned stride, " \
      "unsigned column) {\n"                                                                      \
      "  const unsigned size = sizeof(T), lane = threadIdx.x % 32;\n"                             \
      "  const unsigned row = Down ? lane % 16 : lane % 8 + lane / 16 * 8;\n"                     \
      "  const unsigned byte = column * size + (Down ? lane / 16 : lane / 8 % 2) * 16;\n"         \
      "  return lw_shared_address(rows) + row * stride * size + (Swizzled ? byte ^ (lane % 8 * "  \
      "16) : byte);\n"                                                                            \
      "}\n\n"                                                                                     \
      "static __device__ __forceinline__ void " name                                              \
      "(lw_fragment<unsigned, 4>& f, unsigned row) {\n"                                           \
      "  asm volatile(\"ldmatrix.sync.aligned.m8n8.x4" modifier                                   \
      ".shared.b16 {%0, %1, %2, %3}, [%4];\"\n"                                                   \
      "               : \"=r\"(f.r[0]), \"=r\"(f.r[1]), \"=r\"(f.r[2]), \"=r\"(f.r[3])\n"         \
      "               : \"r\"(row)\n"                                                             \
      "               : \"memory\");\n"                                                           \
      "}"

#define LW_LDMATRIX(name, F, turned, down, function, modifier)                  \
  constexpr lw::instruction name{                                               \
      tiles::load<F, &shared, 16, 16, turned>,                                  \
      {.cost = 4,                                                               \
       .form = function "({0}, lw_matrix_row<" #down ", false>({1}, {2}, 0))",  \
       .helper = LW_LDMATRIX_HELPER(function, modifier),                        \
       .team = lw::team::warp}};                                                \
  constexpr lw::instruction name##_swizzled{                                    \
      tiles::load_swizzled<F, turned>,                                          \
      {.cost = 4,                                                               \
       .form = function "({0}, lw_matrix_row<" #down ", true>({1}, {2}, {3}))", \
       .helper = LW_LDMATRIX_HELPER(function, modifier),                        \
       .team = lw::team::warp}};

// A left factor's second register has the lower rows, and a right one's the deeper columns.
#define LW_FACTORS(type, T)                                                          \
  using mma_left_##type = tiles::factor<mma_left, T>;                                \
  using mma_right_##type = tiles::factor<mma_right, T>;                              \
  LW_LDMATRIX(ldmatrix_left_##type, mma_left_##type, false, true, "lw_ldmatrix", "") \
  LW_LDMATRIX(ldmatrix_right_##type, mma_right_##type, false, false, "lw_ldmatrix", "")
#define LW_TURNED_FACTORS(type)                                                               \
  LW_LDMATRIX(ldmatrix_trans_left_##type, mma_left_##type, true, false, "lw_ldmatrix_trans",  \
              ".trans")                                                                       \
  LW_LDMATRIX(ldmatrix_trans_right_##type, mma_right_##type, true, true, "lw_ldmatrix_trans", \
              ".trans")

LW_FACTORS(f16, _Float16)
LW_FACTORS(bf16, __bf16)
LW_FACTORS(i8, signed char)
LW_FACTORS(u8, unsigned char)
LW_FACTORS(tf32, float)
LW_TURNED_FACTORS(f16)
LW_TURNED_FACTORS(bf16)

#define LW_TF32                                                                             \
  "static __device__ __forceinline__ unsigned lw_tf32(unsigned bits) {\n"                   \
  "  unsigned rounded;\n"                                                                   \
  "  asm(\"cvt.rna.tf32.f32 %0, %1;\" : \"=r\"(rounded) : \"f\"(__uint_as_float(bits)));\n" \
  "  return rounded;\n"                                                                     \
  "}\n\n"
#define LW_AS_IS(bits) bits
#define LW_ROUNDED(bits) "lw_tf32(" bits ")"

/// Two instructions, for the left and the right eight columns. `kind` is a sum's asm constraint.
#define LW_MMA(name, sum, Sum, kind, left, right, shape, types, prelude, operand)               \
  constexpr lw::instruction mma_sync_##name{                                                    \
      tiles::product<mma_sum_##sum, mma_left_##left, mma_right_##right, true>,                  \
      {.cost = 32,                                                                              \
       .form = "lw_mma_" #name "({0}, {1}, {2})",                                               \
       .helper = LW_FRAGMENT prelude                                                            \
       "static __device__ __forceinline__ void lw_mma_" #name "(lw_fragment<" #Sum ", 8>& c,\n" \
       "    const lw_fragment<unsigned, 4>& a, const lw_fragment<unsigned, 4>& b) {\n"          \
       "#pragma unroll\n"                                                                       \
       "  for (int half = 0; half < 2; ++half) {\n"                                             \
       "    " #Sum "* const d = c.r + 4 * half;\n"                                              \
       "    asm volatile(\"mma.sync.aligned." shape ".row.col." types " \"\n"                   \
       "                 \"{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, "         \
       "%3};\"\n"                                                                               \
       "                 : \"+" kind "\"(d[0]), \"+" kind "\"(d[1]), \"+" kind                  \
       "\"(d[2]), \"+" kind "\"(d[3])\n"                                                        \
       "                 : \"r\"(" operand("a.r[0]") "), \"r\"(" operand(                       \
           "a.r[1]") "), "                                                                      \
                     "\"r\"(" operand("a.r[2]") "), \"r\"(" operand(                            \
                         "a.r[3]") "),\n"                                                       \
                                   "                   \"r\"(" operand(                         \
                                       "b.r[2 * half]") "), \"r\"(" operand("b.r[2 * half + "   \
                                                                            "1]") "));\n"       \
                                                                                  "  }\n"       \
                                                                                  "}",          \
       .own_rounding = __is_same(Sum, float),                                                   \
       .team = lw::team::warp}};

LW_MMA(f16, f32, float, "f", f16, f16, "m16n8k16", "f32.f16.f16.f32", "", LW_AS_IS)
LW_MMA(bf16, f32, float, "f", bf16, bf16, "m16n8k16", "f32.bf16.bf16.f32", "", LW_AS_IS)
LW_MMA(tf32, f32, float, "f", tf32, tf32, "m16n8k8", "f32.tf32.tf32.f32", LW_TF32, LW_ROUNDED)
LW_MMA(i8, i32, int, "r", i8, i8, "m16n8k32", "s32.s8.s8.s32", "", LW_AS_IS)
LW_MMA(u8_i8, i32, int, "r", u8, i8, "m16n8k32", "s32.u8.s8.s32", "", LW_AS_IS)
LW_MMA(u8, i32, int, "r", u8, u8, "m16n8k32", "s32.u8.u8.s32", "", LW_AS_IS)

#undef LW_MMA
#undef LW_ROUNDED
#undef LW_AS_IS
#undef LW_TF32
#undef LW_TURNED_FACTORS
#undef LW_FACTORS
#undef LW_LDMATRIX
#undef LW_LDMATRIX_HELPER
