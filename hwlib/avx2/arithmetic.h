// Moves and arithmetic on floats, doubles and 32-bit integers, under their intrinsics' names.
#pragma once

#include "../common/meanings.h"
#include "rows.h"

// Eight floats.

constexpr lw::instruction _mm256_loadu_ps{load<f32x8>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_storeu_ps{store<f32x8>, {.features = "avx", .cost = 1}};
constexpr lw::instruction _mm256_maskload_ps{
    load_first<f32x8>,
    {.features = "avx2",
     .cost = 1,
     .form = "_mm256_maskload_ps({0}, lw_first_lanes32({1}))",
     .helper = first_lanes32}};
constexpr lw::instruction _mm256_maskstore_ps{
    store_first<f32x8>,
    {.features = "avx2",
     .cost = 6,
     .form = "_mm256_maskstore_ps({0}, lw_first_lanes32({1}), {2})",
     .helper = first_lanes32}};
constexpr lw::instruction _mm256_set1_ps{broadcast<f32x8>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_setzero_ps{zero<f32x8>, {.features = "avx", .cost = 0.25}};
constexpr lw::instruction _mm256_add_ps{add<f32x8>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_sub_ps{subtract<f32x8>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_mul_ps{multiply<f32x8>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_div_ps{divide<f32x8>, {.features = "avx", .cost = 5}};
constexpr lw::instruction _mm256_sqrt_ps{square_root<f32x8>, {.features = "avx", .cost = 6}};
constexpr lw::instruction _mm256_min_ps{minimum_or_second<f32x8>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_max_ps{maximum_or_second<f32x8>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_fmadd_ps{fmadd<f32x8>, {.features = "fma", .cost = 0.5}};
constexpr lw::instruction _mm256_fmsub_ps{fmsub<f32x8>, {.features = "fma", .cost = 0.5}};
constexpr lw::instruction _mm256_fnmadd_ps{fnmadd<f32x8>, {.features = "fma", .cost = 0.5}};
constexpr lw::instruction _mm256_fnmsub_ps{fnmsub<f32x8>, {.features = "fma", .cost = 0.5}};

// Four doubles.

constexpr lw::instruction _mm256_loadu_pd{load<f64x4>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_storeu_pd{store<f64x4>, {.features = "avx", .cost = 1}};
constexpr lw::instruction _mm256_maskload_pd{
    load_first<f64x4>,
    {.features = "avx2",
     .cost = 1,
     .form = "_mm256_maskload_pd({0}, lw_first_lanes64({1}))",
     .helper = first_lanes64}};
constexpr lw::instruction _mm256_maskstore_pd{
    store_first<f64x4>,
    {.features = "avx2",
     .cost = 6,
     .form = "_mm256_maskstore_pd({0}, lw_first_lanes64({1}), {2})",
     .helper = first_lanes64}};
constexpr lw::instruction _mm256_set1_pd{broadcast<f64x4>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_setzero_pd{zero<f64x4>, {.features = "avx", .cost = 0.25}};
constexpr lw::instruction _mm256_add_pd{add<f64x4>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_sub_pd{subtract<f64x4>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_mul_pd{multiply<f64x4>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_div_pd{divide<f64x4>, {.features = "avx", .cost = 8}};
constexpr lw::instruction _mm256_sqrt_pd{square_root<f64x4>, {.features = "avx", .cost = 9}};
constexpr lw::instruction _mm256_min_pd{minimum_or_second<f64x4>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_max_pd{maximum_or_second<f64x4>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_fmadd_pd{fmadd<f64x4>, {.features = "fma", .cost = 0.5}};
constexpr lw::instruction _mm256_fmsub_pd{fmsub<f64x4>, {.features = "fma", .cost = 0.5}};
constexpr lw::instruction _mm256_fnmadd_pd{fnmadd<f64x4>, {.features = "fma", .cost = 0.5}};
constexpr lw::instruction _mm256_fnmsub_pd{fnmsub<f64x4>, {.features = "fma", .cost = 0.5}};

// Eight 32-bit integers.

constexpr lw::instruction _mm256_loadu_si256{
    load<i32x8>,
    {.features = "avx", .cost = 0.5, .form = "_mm256_loadu_si256((const __m256i*)({0}))"}};
constexpr lw::instruction _mm256_storeu_si256{
    store<i32x8>,
    {.features = "avx", .cost = 1, .form = "_mm256_storeu_si256((__m256i*)({0}), {1})"}};
constexpr lw::instruction _mm256_maskload_epi32{
    load_first<i32x8>,
    {.features = "avx2",
     .cost = 1,
     .form = "_mm256_maskload_epi32({0}, lw_first_lanes32({1}))",
     .helper = first_lanes32}};
constexpr lw::instruction _mm256_maskstore_epi32{
    store_first<i32x8>,
    {.features = "avx2",
     .cost = 6,
     .form = "_mm256_maskstore_epi32({0}, lw_first_lanes32({1}), {2})",
     .helper = first_lanes32}};
constexpr lw::instruction _mm256_set1_epi32{broadcast<i32x8>, {.features = "avx", .cost = 0.5}};
constexpr lw::instruction _mm256_setzero_si256{zero<i32x8>, {.features = "avx", .cost = 0.25}};
constexpr lw::instruction _mm256_add_epi32{wrapping_add<i32x8>, {.features = "avx2", .cost = 0.33}};
constexpr lw::instruction _mm256_sub_epi32{wrapping_subtract<i32x8>,
                                           {.features = "avx2", .cost = 0.33}};
constexpr lw::instruction _mm256_mullo_epi32{wrapping_multiply<i32x8>,
                                             {.features = "avx2", .cost = 1}};
constexpr lw::instruction _mm256_min_epi32{minimum<i32x8>, {.features = "avx2", .cost = 0.5}};
constexpr lw::instruction _mm256_max_epi32{maximum<i32x8>, {.features = "avx2", .cost = 0.5}};
constexpr lw::instruction _mm256_and_si256{bitwise_and<i32x8>, {.features = "avx2", .cost = 0.33}};
constexpr lw::instruction _mm256_or_si256{bitwise_or<i32x8>, {.features = "avx2", .cost = 0.33}};
constexpr lw::instruction _mm256_xor_si256{bitwise_xor<i32x8>, {.features = "avx2", .cost = 0.33}};
