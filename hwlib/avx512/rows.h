// The registers, widest first. A narrow element beside wider ones lives in a narrower register.
#pragma once

// clang-format off: the width comes first
#include "../x86/width512.h"
#include "../x86/rows.h"

#include "../x86/width256.h"
#include "../x86/rows.h"
using f16x16 = LW_ROW(_Float16, __m256i);
using bf16x16 = LW_ROW(__bf16, __m256i);

#include "../x86/width128.h"
#include "../x86/rows.h"
using f16x8 = LW_ROW(_Float16, __m128i);
// clang-format on

#ifdef LW_EXTRA_bf16
using bf16x32 = lw::row<zmm, __bf16, 32, "__m512i">;
using bf16x8 = lw::row<xmm, __bf16, 8, "__m128i">;
#endif

// The mask registers, with a bit for each lane.

constexpr lw::memory k16{.registers = 8};
constexpr lw::memory k8{.registers = 8};
constexpr lw::memory k32{.registers = 8};
constexpr lw::memory k64{.registers = 8};
using boolx8 = lw::row<k8, bool, 8, "__mmask8">;
using boolx16 = lw::row<k16, bool, 16, "__mmask16">;
using boolx32 = lw::row<k32, bool, 32, "__mmask32">;
using boolx64 = lw::row<k64, bool, 64, "__mmask64">;
