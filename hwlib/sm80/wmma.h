// WMMA, CUDA's portable interface to the tensor cores, for tiles of 16 by 16 by 16.
#pragma once

#include "tiles.h"

constexpr lw::memory wmma_sum{.registers = 31, .rows = 16, .owner = lw::team::warp};
constexpr lw::memory wmma_left{.registers = 31, .rows = 16, .owner = lw::team::warp};
constexpr lw::memory wmma_right{.registers = 31, .rows = 16, .owner = lw::team::warp};
// Its rows are the result's columns.
constexpr lw::memory wmma_right_trans{.registers = 31, .rows = 16, .owner = lw::team::warp};

#define LW_WMMA(cycles, call, rounds) \
  {.cost = cycles,                    \
   .form = "nvcuda::wmma::" call,     \
   .helper = "#include <mma.h>",      \
   .own_rounding = rounds,            \
   .team = lw::team::warp}
#define LW_WMMA_TYPE(use, rest) \
  "nvcuda::wmma::fragment<nvcuda::wmma::" use ", 16, 16, 16, " rest ">"
#define LW_BY_ROWS ", nvcuda::wmma::mem_row_major"

#define LW_WMMA_LOADS(F, layout)                                       \
  constexpr lw::instruction load_##F##_shared{                         \
      tiles::load<F, &shared, 32, 16>,                                 \
      LW_WMMA(8, "load_matrix_sync({0}, {1}, {2}" layout ")", false)}; \
  constexpr lw::instruction load_##F##_global{                         \
      tiles::load<F, nullptr, 32, 16>,                                 \
      LW_WMMA(8, "load_matrix_sync({0}, {1}, {2}" layout ")", false)};

#define LW_WMMA_SUM(F, T)                                                           \
  using F = lw::fragment<wmma_sum, T, 16, LW_WMMA_TYPE("accumulator", #T)>;         \
  LW_WMMA_LOADS(F, LW_BY_ROWS)                                                      \
  constexpr lw::instruction fill_##F{tiles::fill<F>,                                \
                                     LW_WMMA(1, "fill_fragment({0}, {1})", false)}; \
  constexpr lw::instruction store_##F##_shared{                                     \
      tiles::store<F, &shared, 32, 16>,                                             \
      LW_WMMA(16, "store_matrix_sync({0}, {2}, {1}" LW_BY_ROWS ")", false)};        \
  constexpr lw::instruction store_##F##_global{                                     \
      tiles::store<F, nullptr, 32, 16>,                                             \
      LW_WMMA(16, "store_matrix_sync({0}, {2}, {1}" LW_BY_ROWS ")", false)};

#define LW_WMMA_FACTOR(memory, type, T, use, rest)                              \
  using memory##_##type = lw::fragment<memory, T, 16, LW_WMMA_TYPE(use, rest)>; \
  LW_WMMA_LOADS(memory##_##type, "")

// It costs a little more than mma.sync, which can read swizzled memory.
#define LW_WMMA_PRODUCT(type, T, spelled, Sum, rounds)                                       \
  LW_WMMA_FACTOR(wmma_left, type, T, "matrix_a", spelled ", nvcuda::wmma::row_major")        \
  LW_WMMA_FACTOR(wmma_right, type, T, "matrix_b", spelled ", nvcuda::wmma::row_major")       \
  LW_WMMA_FACTOR(wmma_right_trans, type, T, "matrix_b", spelled ", nvcuda::wmma::col_major") \
  constexpr lw::instruction wmma_##type{                                                     \
      tiles::product<Sum, wmma_left_##type, wmma_right_##type, false>,                       \
      LW_WMMA(36, "mma_sync({0}, {1}, {2}, {0})", rounds)};                                  \
  constexpr lw::instruction wmma_trans_##type{                                               \
      tiles::product<Sum, wmma_left_##type, wmma_right_trans_##type, true>,                  \
      LW_WMMA(36, "mma_sync({0}, {1}, {2}, {0})", rounds)};

LW_WMMA_SUM(wmma_sum_f32, float)
LW_WMMA_SUM(wmma_sum_i32, int)
LW_WMMA_PRODUCT(f16, _Float16, "__half", wmma_sum_f32, true)
LW_WMMA_PRODUCT(bf16, __bf16, "__nv_bfloat16", wmma_sum_f32, true)
LW_WMMA_PRODUCT(i8, signed char, "signed char", wmma_sum_i32, false)

#undef LW_WMMA_PRODUCT
#undef LW_WMMA_FACTOR
#undef LW_WMMA_SUM
#undef LW_WMMA_LOADS
#undef LW_BY_ROWS
#undef LW_WMMA_TYPE
#undef LW_WMMA
