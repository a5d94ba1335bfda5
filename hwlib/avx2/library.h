// x86-64 with AVX2, FMA and F16C. Costs are rough figures for recent cores.
#pragma once

#include <loopwright/hardware.h>

#include "meanings.h"

constexpr lw::target avx2{.includes = "<immintrin.h>", .flags = "-mavx2 -mfma -mf16c"};

constexpr lw::memory ymm{.registers = 16};
using m256 = lw::row<ymm, float, 8, "__m256">;
using m256d = lw::row<ymm, double, 4, "__m256d">;
using m256i = lw::row<ymm, int, 8, "__m256i">;

// The masked moves take a count of lanes where the intrinsics take a mask, which these build.

constexpr const char* first_lanes32 = R"(static inline __m256i lw_first_lanes32(int count) {
  return _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
})";
constexpr const char* first_lanes64 = R"(static inline __m256i lw_first_lanes64(int count) {
  return _mm256_cmpgt_epi64(_mm256_set1_epi64x(count), _mm256_setr_epi64x(0, 1, 2, 3));
})";

// Eight floats.

constexpr lw::instruction _mm256_loadu_ps{load<m256>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_storeu_ps{store<m256>, {.features = "avx", .cost = 1}};
constexpr lw::instruction _mm256_maskload_ps{
    load_first<m256>,
    {.features = "avx2",
     .cost = 1,
     .form = "_mm256_maskload_ps({0}, lw_first_lanes32({1}))",
     .helper = first_lanes32}};
constexpr lw::instruction _mm256_maskstore_ps{
    store_first<m256>,
    {.features = "avx2",
     .cost = 6,
     .form = "_mm256_maskstore_ps({0}, lw_first_lanes32({1}), {2})",
     .helper = first_lanes32}};
constexpr lw::instruction _mm256_set1_ps{broadcast<m256>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_setzero_ps{zero<m256>, {.features = "avx", .cost = 0.25}};
constexpr lw::instruction _mm256_add_ps{add<m256>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_sub_ps{subtract<m256>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_mul_ps{multiply<m256>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_div_ps{divide<m256>, {.features = "avx", .cost = 5}};
constexpr lw::instruction _mm256_sqrt_ps{square_root<m256>, {.features = "avx", .cost = 6}};
constexpr lw::instruction _mm256_min_ps{minimum_or_second<m256>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_max_ps{maximum_or_second<m256>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_fmadd_ps{fmadd<m256>, {.features = "fma", .cost = 0.5}};
constexpr lw::instruction _mm256_fmsub_ps{fmsub<m256>, {.features = "fma", .cost = 0.5}};
constexpr lw::instruction _mm256_fnmadd_ps{fnmadd<m256>, {.features = "fma", .cost = 0.5}};
constexpr lw::instruction _mm256_fnmsub_ps{fnmsub<m256>, {.features = "fma", .cost = 0.5}};

// Four doubles.

constexpr lw::instruction _mm256_loadu_pd{load<m256d>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_storeu_pd{store<m256d>, {.features = "avx", .cost = 1}};
constexpr lw::instruction _mm256_maskload_pd{
    load_first<m256d>,
    {.features = "avx2",
     .cost = 1,
     .form = "_mm256_maskload_pd({0}, lw_first_lanes64({1}))",
     .helper = first_lanes64}};
constexpr lw::instruction _mm256_maskstore_pd{
    store_first<m256d>,
    {.features = "avx2",
     .cost = 6,
     .form = "_mm256_maskstore_pd({0}, lw_first_lanes64({1}), {2})",
     .helper = first_lanes64}};
constexpr lw::instruction _mm256_set1_pd{broadcast<m256d>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_setzero_pd{zero<m256d>, {.features = "avx", .cost = 0.25}};
constexpr lw::instruction _mm256_add_pd{add<m256d>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_sub_pd{subtract<m256d>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_mul_pd{multiply<m256d>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_div_pd{divide<m256d>, {.features = "avx", .cost = 8}};
constexpr lw::instruction _mm256_sqrt_pd{square_root<m256d>, {.features = "avx", .cost = 9}};
constexpr lw::instruction _mm256_min_pd{minimum_or_second<m256d>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_max_pd{maximum_or_second<m256d>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_fmadd_pd{fmadd<m256d>, {.features = "fma", .cost = 0.5}};
constexpr lw::instruction _mm256_fmsub_pd{fmsub<m256d>, {.features = "fma", .cost = 0.5}};
constexpr lw::instruction _mm256_fnmadd_pd{fnmadd<m256d>, {.features = "fma", .cost = 0.5}};
constexpr lw::instruction _mm256_fnmsub_pd{fnmsub<m256d>, {.features = "fma", .cost = 0.5}};

// Eight 32-bit integers.

constexpr lw::instruction _mm256_loadu_si256{
    load<m256i>,
    {.features = "avx", .cost = 0.5, .form = "_mm256_loadu_si256((const __m256i*)({0}))"}};
constexpr lw::instruction _mm256_storeu_si256{
    store<m256i>,
    {.features = "avx", .cost = 1, .form = "_mm256_storeu_si256((__m256i*)({0}), {1})"}};
constexpr lw::instruction _mm256_maskload_epi32{
    load_first<m256i>,
    {.features = "avx2",
     .cost = 1,
     .form = "_mm256_maskload_epi32({0}, lw_first_lanes32({1}))",
     .helper = first_lanes32}};
constexpr lw::instruction _mm256_maskstore_epi32{
    store_first<m256i>,
    {.features = "avx2",
     .cost = 6,
     .form = "_mm256_maskstore_epi32({0}, lw_first_lanes32({1}), {2})",
     .helper = first_lanes32}};
constexpr lw::instruction _mm256_set1_epi32{broadcast<m256i>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_setzero_si256{zero<m256i>, {.features = "avx", .cost = 0.25}};
constexpr lw::instruction _mm256_add_epi32{wrapping_add<m256i>, {.features = "avx2", .cost = 0.33}};
constexpr lw::instruction _mm256_sub_epi32{wrapping_subtract<m256i>,
                                           {.features = "avx2", .cost = 0.33}};
constexpr lw::instruction _mm256_mullo_epi32{wrapping_multiply<m256i>,
                                             {.features = "avx2", .cost = 1}};
constexpr lw::instruction _mm256_min_epi32{minimum<m256i>, {.features = "avx2", .cost = 0.5}};
constexpr lw::instruction _mm256_max_epi32{maximum<m256i>, {.features = "avx2", .cost = 0.5}};
constexpr lw::instruction _mm256_and_si256{bitwise_and<m256i>, {.features = "avx2", .cost = 0.33}};
constexpr lw::instruction _mm256_or_si256{bitwise_or<m256i>, {.features = "avx2", .cost = 0.33}};
constexpr lw::instruction _mm256_xor_si256{bitwise_xor<m256i>, {.features = "avx2", .cost = 0.33}};
