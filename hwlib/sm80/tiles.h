// What the matrix instructions of all kinds mean, and the helpers that they share.
#pragma once

#include "../cuda/memories.h"

namespace tiles {

using lw::index;

template <class Fragment, const lw::memory* Memory>
using window_of = lw::window<typename Fragment::element, Memory>;

/// How many elements of a fragment's type make so many bytes.
template <class Fragment, index Bytes>
constexpr index kElements = Bytes / index(sizeof(typename Fragment::element));

// The hardware's integer sums wrap.
#define LW_ACCUMULATE(C, sum, a, b)                    \
  if constexpr (__is_same(typename C::element, int)) { \
    sum = int(unsigned(sum) + unsigned((a) * (b)));    \
  } else {                                             \
    sum += float(a) * float(b);                        \
  }

/// With `DepthLast`, the rows of `b` are the result's columns.
template <class C, class A, class B, bool DepthLast>
void product(C c, A a, B b) {
  for (index i = 0; i < C::rows; ++i)
    for (index j = 0; j < C::lanes; ++j)
      for (index k = 0; k < A::lanes; ++k) {
        LW_ACCUMULATE(C, c[i][j], a[i][k], b[DepthLast ? j : k][DepthLast ? k : j])
      }
}

template <class F>
void fill(F f, typename F::element value) {
  for (index i = 0; i < F::rows; ++i)
    for (index j = 0; j < F::lanes; ++j) f[i][j] = value;
}

// The first element lies at a multiple of `First` bytes, and the others that start a row at one of
// `Step`.
#define LW_ROWS_ALIGNED(window, First, Step) \
  lw::aligned(window, First);                \
  lw::assume(0 <= stride && stride <= 1 << 22 && stride % kElements<F, Step> == 0)

template <class F, const lw::memory* Memory, int First, int Step, bool Turned = false>
void load(F f, window_of<F, Memory> from, index stride) {
  LW_ROWS_ALIGNED(from, First, Step);
  for (index i = 0; i < F::rows; ++i)
    for (index j = 0; j < F::lanes; ++j) f[i][j] = from[Turned ? j : i][Turned ? i : j];
}

template <class F, const lw::memory* Memory, int First, int Step>
void store(window_of<F, Memory> to, index stride, F f) {
  LW_ROWS_ALIGNED(to, First, Step);
  for (index i = 0; i < F::rows; ++i)
    for (index j = 0; j < F::lanes; ++j) to[i][j] = f[i][j];
}

#undef LW_ROWS_ALIGNED

}  // namespace tiles

#define LW_SHARED_ADDRESS                                                               \
  "static __device__ __forceinline__ unsigned lw_shared_address(const void* place) {\n" \
  "  return static_cast<unsigned>(__cvta_generic_to_shared(place));\n"                  \
  "}\n\n"

#define LW_FRAGMENT                                     \
  "// One thread's part of a tile that a team holds.\n" \
  "template <class T, int N>\n"                         \
  "struct lw_fragment {\n"                              \
  "  T r[N];\n"                                         \
  "};\n\n"

// The sums of mma.sync and of wgmma lie alike.
#define LW_SUM_OFFSET                                                                   \
  LW_FRAGMENT                                                                           \
  "// Where this thread's registers n and n + 1 of a sum lie. Each warp has 16 rows.\n" \
  "template <int Warps>\n"                                                              \
  "static __device__ __forceinline__ int lw_sum_offset(int n, int stride) {\n"          \
  "  const int row = threadIdx.x / 32 % Warps * 16 + threadIdx.x % 32 / 4;\n"           \
  "  const int column = threadIdx.x % 4 * 2;\n"                                         \
  "  return (row + n / 2 % 2 * 8) * stride + column + n / 4 * 8;\n"                     \
  "}\n\n"

namespace tiles {

constexpr const char* kFill = LW_FRAGMENT
    R"(// Keeps the compiler from setting the register later, where that would stall a wgmma.
[[maybe_unused]] static __device__ __forceinline__ void lw_pin(float& value) {
  asm volatile("" : "+f"(value));
}
[[maybe_unused]] static __device__ __forceinline__ void lw_pin(int& value) {
  asm volatile("" : "+r"(value));
}

template <class T, int N>
static __device__ __forceinline__ void lw_fill(lw_fragment<T, N>& sum, T value) {
#pragma unroll
  for (int n = 0; n < N; ++n) {
    sum.r[n] = value;
    lw_pin(sum.r[n]);
  }
})";

constexpr const char* kLoadSum = LW_SUM_OFFSET R"(template <int Warps, class T, int N>
static __device__ __forceinline__ void lw_load_sum(lw_fragment<T, N>& sum, const T* from, int stride) {
  struct alignas(8) pair {
    T first, second;
  };
#pragma unroll
  for (int n = 0; n < N; n += 2) {
    const pair both = *reinterpret_cast<const pair*>(from + lw_sum_offset<Warps>(n, stride));
    sum.r[n] = both.first;
    sum.r[n + 1] = both.second;
  }
})";

constexpr const char* kStoreSum = LW_SUM_OFFSET R"(template <int Warps, class T, int N>
static __device__ __forceinline__ void lw_store_sum(T* to, int stride, const lw_fragment<T, N>& sum) {
  struct alignas(8) pair {
    T first, second;
  };
#pragma unroll
  for (int n = 0; n < N; n += 2)
    *reinterpret_cast<pair*>(to + lw_sum_offset<Warps>(n, stride)) = pair{sum.r[n], sum.r[n + 1]};
})";

}  // namespace tiles

#define LW_SUM_MOVE(name, F, memory, warps, owner)                                           \
  constexpr lw::instruction load_##name{tiles::load<F, memory, 8, 8>,                        \
                                        {.cost = F::lanes,                                   \
                                         .form = "lw_load_sum<" #warps ">({0}, {1}, {2})",   \
                                         .helper = tiles::kLoadSum,                          \
                                         .team = lw::team::owner}};                          \
  constexpr lw::instruction store_##name{tiles::store<F, memory, 8, 8>,                      \
                                         {.cost = F::lanes,                                  \
                                          .form = "lw_store_sum<" #warps ">({0}, {1}, {2})", \
                                          .helper = tiles::kStoreSum,                        \
                                          .team = lw::team::owner}};

/// Fills a fragment of sums, and moves it to and from shared and global memory.
#define LW_SUM_MOVES(F, warps, owner)                                                  \
  constexpr lw::instruction fill_##F{                                                  \
      tiles::fill<F>,                                                                  \
      {.form = "lw_fill({0}, {1})", .helper = tiles::kFill, .team = lw::team::owner}}; \
  LW_SUM_MOVE(F##_shared, F, &shared, warps, owner)                                    \
  LW_SUM_MOVE(F##_global, F, nullptr, warps, owner)
