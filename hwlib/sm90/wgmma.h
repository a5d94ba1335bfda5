// wgmma: a warp group's asynchronous product of two tiles in swizzled shared memory, 128 bytes
// deep.
#pragma once

#include "../sm80/cp_async.h"
#include "../sm80/tiles.h"
#include "register_lists.h"

constexpr lw::queue wgmma{.chains = true, .needs_fence = true};

constexpr lw::memory wgmma_sum128{.registers = 3, .rows = 64, .owner = lw::team::warp_group};
constexpr lw::memory wgmma_sum256{.registers = 1, .rows = 64, .owner = lw::team::warp_group};

using wgmma_sum128_f32 = lw::fragment<wgmma_sum128, float, 128, "lw_fragment<float, 64>">;
using wgmma_sum128_i32 = lw::fragment<wgmma_sum128, int, 128, "lw_fragment<int, 64>">;
using wgmma_sum256_f32 = lw::fragment<wgmma_sum256, float, 256, "lw_fragment<float, 128>">;
using wgmma_sum256_i32 = lw::fragment<wgmma_sum256, int, 256, "lw_fragment<int, 128>">;

LW_SUM_MOVES(wgmma_sum128_f32, 4, warp_group)
LW_SUM_MOVES(wgmma_sum128_i32, 4, warp_group)
LW_SUM_MOVES(wgmma_sum256_f32, 4, warp_group)
LW_SUM_MOVES(wgmma_sum256_i32, 4, warp_group)

namespace tiles {

template <class T>
using swizzled = lw::window<T, &shared_swizzled128>;

/// A factor's rows run along the depth unless it is turned. Then they run across it, and a right
/// factor is cut into panels of 64 columns, each below the one before.
template <class C, class T, bool TurnedA, bool TurnedB>
void shared_product(C c, swizzled<T> a, index a_stride, swizzled<T> b, index b_stride) {
  lw::aligned(a, 1024);
  lw::aligned(b, 1024);
  lw::assume(a_stride == index(128 / sizeof(T)) && b_stride == index(128 / sizeof(T)));
  for (index i = 0; i < C::rows; ++i)
    for (index j = 0; j < C::lanes; ++j)
      for (index k = 0; k < index(128 / sizeof(T)); ++k) {
        LW_ACCUMULATE(C, c[i][j], a[TurnedA ? k : i][TurnedA ? i : k],
                      b[TurnedB ? j / 64 * 64 + k : j][TurnedB ? j % 64 : k])
      }
}

}  // namespace tiles

#define LW_DESCRIPTOR                                                                             \
  LW_SHARED_ADDRESS                                                                               \
  "// The matrix descriptor for one quarter of a factor's depth. Groups of eight rows lie 1024\n" \
  "// bytes apart, the panels of a turned factor 8192, and the swizzle is that of 128 bytes.\n"   \
  "template <int Turned>\n"                                                                       \
  "static __device__ __forceinline__ unsigned long long lw_descriptor(const void* tile, int "     \
  "quarter) {\n"                                                                                  \
  "  const unsigned start = (lw_shared_address(tile) & 0x3FFFF) + quarter * (Turned ? 2048 : "    \
  "32);\n"                                                                                        \
  "  const unsigned long long leading = Turned ? 8192 : 16, stride = 1024;\n"                     \
  "  return start / 16 | leading / 16 << 16 | stride / 16 << 32 | 1ULL << 62;\n"                  \
  "}\n\n"

// What follows the predicate: the factors' signs for floats, and for halves whether they are
// turned.
#define LW_ENDING_f16(n) ", 1, 1, " LW_FLAGS_##n
#define LW_ENDING_bf16(n) LW_ENDING_f16(n)
#define LW_ENDING_tf32(n) ", 1, 1"
#define LW_ENDING_i8(n) ""

/// Four instructions. The fence before them orders them after other code's use of the registers.
#define LW_WGMMA(suffix, turned_a, turned_b, n, count, type, T, sum, Sum, kind, shape)           \
  constexpr lw::instruction wgmma_n##n##_##type##suffix{                                         \
      tiles::shared_product<wgmma_sum##n##_##sum, T, turned_a, turned_b>,                        \
      {.cost = 2 * n + 16,                                                                       \
       .form = "lw_wgmma_n" #n "_" #type "<" #turned_a ", " #turned_b ">({0}, {1}, {3})",        \
       .helper = LW_FRAGMENT LW_DESCRIPTOR                                                       \
       "template <int TurnedA, int TurnedB>\n"                                                   \
       "static __device__ __forceinline__ void lw_wgmma_n" #n "_" #type "(lw_fragment<" #Sum     \
       ", " #count ">& c,\n"                                                                     \
       "    const void* a, const void* b) {\n"                                                   \
       "  " #Sum "* const d = c.r;\n"                                                            \
       "  asm volatile(\"wgmma.fence.sync.aligned;\" ::: \"memory\");\n"                         \
       "#pragma unroll\n"                                                                        \
       "  for (int quarter = 0; quarter < 4; ++quarter) {\n"                                     \
       "    asm volatile(\n"                                                                     \
       "      \"{ .reg .pred p; setp.ne.b32 p, 1, 0; \"\n"                                       \
       "      \"wgmma.mma_async.sync.aligned.m64n" #n shape " {\"\n" LW_HOLES_##n                \
       "      \"}, " LW_DESCRIPTORS_##n                                                          \
       ", p" LW_ENDING_##type(n) "; }\"\n"                                                       \
                                 "      : " LW_REGISTERS_##n(                                    \
                                     kind) "\n"                                                  \
                                           "      : \"l\"(lw_descriptor<TurnedA>(a, quarter)), " \
                                           "\"l\"(lw_descriptor<TurnedB>(b, quarter)),\n"        \
                                           "        \"n\"(TurnedA), \"n\"(TurnedB)\n"            \
                                           "      : \"memory\");\n"                              \
                                           "  }\n"                                               \
                                           "}",                                                  \
       .own_rounding = __is_same(Sum, float),                                                    \
       .team = lw::team::warp_group,                                                             \
       .issues = &wgmma}};

#define LW_WGMMA_HALVES(...)            \
  LW_WGMMA(, 0, 0, __VA_ARGS__)         \
  LW_WGMMA(_trans_a, 1, 0, __VA_ARGS__) \
  LW_WGMMA(_trans_b, 0, 1, __VA_ARGS__) \
  LW_WGMMA(_trans_ab, 1, 1, __VA_ARGS__)
#define LW_WGMMAS(n, count)                                                     \
  LW_WGMMA_HALVES(n, count, f16, _Float16, f32, float, "f", "k16.f32.f16.f16")  \
  LW_WGMMA_HALVES(n, count, bf16, __bf16, f32, float, "f", "k16.f32.bf16.bf16") \
  LW_WGMMA(, 0, 0, n, count, tf32, float, f32, float, "f", "k8.f32.tf32.tf32")  \
  LW_WGMMA(, 0, 0, n, count, i8, signed char, i32, int, "r", "k32.s32.s8.s8")

LW_WGMMAS(128, 64)
LW_WGMMAS(256, 128)

#undef LW_WGMMAS
#undef LW_WGMMA_HALVES
#undef LW_WGMMA

constexpr lw::instruction wgmma_commit{
    copied::signal,
    {.form = "lw_wgmma_commit()",
     .helper = R"(static __device__ __forceinline__ void lw_wgmma_commit() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
})",
     .team = lw::team::block,
     .commits = &wgmma}};

constexpr lw::instruction wgmma_wait{copied::wait,
                                     {.form = "lw_wgmma_wait<{0}>()",
                                      .helper = R"(template <int Groups>
static __device__ __forceinline__ void lw_wgmma_wait() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" : : "n"(Groups) : "memory");
  __syncthreads();
})",
                                      .team = lw::team::block,
                                      .synchronizes = true,
                                      .waits = &wgmma}};
