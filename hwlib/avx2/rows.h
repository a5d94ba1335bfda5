// The registers, and what declares a family of instructions for several of them.
#pragma once

#include <loopwright/hardware.h>

constexpr lw::memory ymm{.registers = 16};
using f32x8 = lw::row<ymm, float, 8, "__m256">;
using f64x4 = lw::row<ymm, double, 4, "__m256d">;
using i64x4 = lw::row<ymm, long long, 4, "__m256i">;
using u64x4 = lw::row<ymm, unsigned long long, 4, "__m256i">;
using i32x8 = lw::row<ymm, int, 8, "__m256i">;
using u32x8 = lw::row<ymm, unsigned, 8, "__m256i">;
using i16x16 = lw::row<ymm, short, 16, "__m256i">;
using u16x16 = lw::row<ymm, unsigned short, 16, "__m256i">;
using i8x32 = lw::row<ymm, signed char, 32, "__m256i">;
using u8x32 = lw::row<ymm, unsigned char, 32, "__m256i">;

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

// Their lower halves, for what meets doubles and 64-bit integers.

constexpr lw::memory xmm{.registers = 16};
using f32x4 = lw::row<xmm, float, 4, "__m128">;
using i32x4 = lw::row<xmm, int, 4, "__m128i">;

/// Declares `meaning_V`, such as `negate_f32x8`. A helper may follow the form.
#define LW_ON(meaning, V, cycles, ...)          \
  constexpr lw::instruction meaning##_##V {     \
    meaning<V>, { "avx2", cycles, __VA_ARGS__ } \
  }

/// The same for a meaning on two kinds of row, such as `convert_f32x8_i32x8`.
#define LW_ON2(meaning, V, W, cycles, ...)         \
  constexpr lw::instruction meaning##_##V##_##W {  \
    meaning<V, W>, { "avx2", cycles, __VA_ARGS__ } \
  }

// The masked moves take a count of lanes where the intrinsics take a mask, which these build.

constexpr const char* first_lanes32 = R"(static inline __m256i lw_first_lanes32(int count) {
  return _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
})";
constexpr const char* first_lanes64 = R"(static inline __m256i lw_first_lanes64(int count) {
  return _mm256_cmpgt_epi64(_mm256_set1_epi64x(count), _mm256_setr_epi64x(0, 1, 2, 3));
})";

// Nothing masks elements of 8 or 16 bits, so a short row passes through a buffer.

constexpr const char* load_bytes =
    R"(static inline __m256i lw_load_bytes(const void* p, int count) {
  unsigned char bytes[32] = {0};
  for (int i = 0; i < count; ++i) bytes[i] = ((const unsigned char*)p)[i];
  return _mm256_loadu_si256((const __m256i*)bytes);
})";
