// Arm's Scalable Matrix Extension: outer products of floats, in the four 32-bit tiles of ZA.
// Predicates confine each instruction to 16 x 16 elements, however large the machine's tiles are.
#pragma once

#include <loopwright/hardware.h>

// A processor with SME need not have SVE outside streaming mode, so the flags do not ask for it.
constexpr lw::target sme{.includes = "<arm_sme.h>",
                         .flags = "-march=armv8-a+sme",
                         .architecture = "aarch64",
                         .features = "sme",
                         .lengths = "512",
                         .length = "8 * svcntsb()",
                         .compiler = "clang",
                         .emulator = "-cpu max,sme-default-vector-length={bytes},sme_fa64=off",
                         .sources = "abi.c"};

constexpr lw::unit streaming{.per_thread = true,
                             .available = "svcntsw() >= 16",
                             .attributes = "__arm_new(\"za\") __arm_locally_streaming"};

constexpr lw::memory za{.registers = 4, .named = lw::by_number, .rows = 16};
using za32 = lw::tile<za, float, 16>;

// With other intrinsics than the instructions below use.
constexpr lw::packing<za32> za32_packing{
    .pack =
        "for (int lw_r = 0; lw_r < 16; ++lw_r) "
        "svld1_hor_za32({1}, lw_r, svwhilelt_b32_s32(0, 16), {0} + 16 * lw_r)",
    .unpack =
        "for (int lw_r = 0; lw_r < 16; ++lw_r) svst1_f32(svwhilelt_b32_s32(0, 16), "
        "{0} + 16 * lw_r, svread_hor_za32_f32_m(svdup_f32(0), svptrue_b32(), {1}, lw_r))"};

namespace meaning {

using lw::index;

inline void load(za32 to, lw::window<const float> from, index /*stride*/, index rows,
                 index columns) {
  lw::assume(1 <= rows && rows <= 16 && 1 <= columns && columns <= 16);
  for (index i = 0; i < rows; ++i)
    for (index j = 0; j < columns; ++j) to[i][j] = from[i][j];
}

inline void store(lw::window<float> to, index /*stride*/, za32 from, index rows, index columns) {
  lw::assume(1 <= rows && rows <= 16 && 1 <= columns && columns <= 16);
  for (index i = 0; i < rows; ++i)
    for (index j = 0; j < columns; ++j) to[i][j] = from[i][j];
}

inline void zero(za32 to) {
  for (index i = 0; i < 16; ++i)
    for (index j = 0; j < 16; ++j) to[i][j] = 0;
}

inline void outer_product(za32 c, const float* a, const float* b, index rows, index columns) {
  lw::assume(1 <= rows && rows <= 16 && 1 <= columns && columns <= 16);
  for (index i = 0; i < rows; ++i)
    for (index j = 0; j < columns; ++j) c[i][j] = lw::fma(a[i], b[j], c[i][j]);
}

}  // namespace meaning

constexpr lw::instruction load_za32{
    meaning::load,
    {.cost = 16,
     .form = "LW_ZA_LOAD({0}, {1}, {2}, {3}, {4})",
     .helper =
         R"(// Through a vector, since a load straight into a tile would zero the rest of its row.
#define LW_ZA_LOAD(tile, first, stride, rows, columns) \
  for (int lw_row = 0; lw_row < (rows); ++lw_row) \
  svwrite_hor_za32_f32_m(tile, lw_row, svwhilelt_b32_s32(0, columns), \
                         svld1_f32(svwhilelt_b32_s32(0, columns), \
                                   (first) + lw_row * (long)(stride))))"}};

constexpr lw::instruction store_za32{
    meaning::store,
    {.cost = 16,
     .form = "LW_ZA_STORE({2}, {0}, {1}, {3}, {4})",
     .helper = R"(#define LW_ZA_STORE(tile, first, stride, rows, columns) \
  for (int lw_row = 0; lw_row < (rows); ++lw_row) \
  svst1_hor_za32(tile, lw_row, svwhilelt_b32_s32(0, columns), \
                 (first) + lw_row * (long)(stride)))"}};

// A 32-bit tile is two of the eight 64-bit tiles that the mask names.
constexpr lw::instruction zero_za32{meaning::zero, {.form = "svzero_mask_za(0x11 << {0})"}};

constexpr lw::instruction svmopa_za32_f32_m{
    meaning::outer_product,
    {.form = "LW_ZA_ADD_PRODUCT({0}, {1}, {2}, {3}, {4})",
     .helper = R"(#define LW_ZA_ADD_PRODUCT(tile, left, right, rows, columns) \
  svmopa_za32_f32_m(tile, svwhilelt_b32_s32(0, rows), svwhilelt_b32_s32(0, columns), \
                    svld1_f32(svwhilelt_b32_s32(0, rows), left), \
                    svld1_f32(svwhilelt_b32_s32(0, columns), right)))"}};
