// The registers.
#pragma once

#include "../x86/rows.h"

// The same registers with each element in a wider lane, so that it lines up with wider values. An
// integer is extended by its sign, and `true` is all ones.

constexpr lw::memory xmm_by16{.registers = 16};
using i8x8 = lw::row<xmm_by16, signed char, 8, "__m128i">;
using u8x8 = lw::row<xmm_by16, unsigned char, 8, "__m128i">;

constexpr lw::memory xmm_by32{.registers = 16};
using boolx4 = lw::row<xmm_by32, bool, 4, "__m128i">;
using i16x4 = lw::row<xmm_by32, short, 4, "__m128i">;
using u16x4 = lw::row<xmm_by32, unsigned short, 4, "__m128i">;
using i8x4 = lw::row<xmm_by32, signed char, 4, "__m128i">;
using u8x4 = lw::row<xmm_by32, unsigned char, 4, "__m128i">;

constexpr lw::memory xmm_by64{.registers = 16};
using boolx2 = lw::row<xmm_by64, bool, 2, "__m128i">;

// Their lower halves, for what meets 64-bit values. The upper halves may hold anything.

constexpr lw::memory xmm_low{.registers = 16};
using f32x2 = lw::row<xmm_low, float, 2, "__m128">;
using i32x2 = lw::row<xmm_low, int, 2, "__m128i">;
using u32x2 = lw::row<xmm_low, unsigned, 2, "__m128i">;

constexpr const char* load_integers = "_mm_loadu_si128((const __m128i*)({0}))";
constexpr const char* store_integers = "_mm_storeu_si128((__m128i*)({0}), {1})";
constexpr lw::packing<f32x2> f32x2_packing{"_mm_loadu_ps({0})", "_mm_storeu_ps({0}, {1})"};
constexpr lw::packing<i32x2> i32x2_packing{load_integers, store_integers};
constexpr lw::packing<u32x2> u32x2_packing{load_integers, store_integers};
