// The registers. Scripts take the first memory that has rows of a type and length.
#pragma once

// clang-format off: the width comes first
#include "../x86/width256.h"
#include "../x86/rows.h"
// clang-format on

// The same registers with each element in a wider lane, so that it lines up with wider values. An
// integer is extended by its sign, and `true` is all ones.

constexpr lw::memory ymm_by16{.registers = 16};
using i8x16 = lw::row<ymm_by16, signed char, 16, "__m256i">;
using u8x16 = lw::row<ymm_by16, unsigned char, 16, "__m256i">;

constexpr lw::memory ymm_by32{.registers = 16};
using boolx8 = lw::row<ymm_by32, bool, 8, "__m256i">;
using i16x8 = lw::row<ymm_by32, short, 8, "__m256i">;
using u16x8 = lw::row<ymm_by32, unsigned short, 8, "__m256i">;
using i8x8 = lw::row<ymm_by32, signed char, 8, "__m256i">;
using u8x8 = lw::row<ymm_by32, unsigned char, 8, "__m256i">;

constexpr lw::memory ymm_by64{.registers = 16};
using boolx4 = lw::row<ymm_by64, bool, 4, "__m256i">;

// clang-format off: the width comes first
#include "../x86/width128.h"
#include "../x86/rows.h"
// clang-format on
using f16x8 = LW_ROW(_Float16, __m128i);
using bf16x8 = LW_ROW(__bf16, __m128i);

// Two registers that hold a table.

constexpr lw::memory ymm_pair{.registers = 8, .tuples = true};
using f32x8x2 = lw::row<ymm_pair, float, 16, "lw_m256x2">;
