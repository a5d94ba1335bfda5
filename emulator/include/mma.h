// Stands in for CUDA's header. Which lane has which elements is unspecified there, and differs
// here.
#pragma once

#include "cuda_bf16.h"
#include "cuda_fp16.h"

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };
namespace precision {
struct tf32;
}  // namespace precision

template <class T>
struct lw_element {
  using Stored = T;
  static double value(T x) { return x; }
};
template <>
struct lw_element<precision::tf32> {
  using Stored = float;
  static double value(float x) { return __uint_as_float(__float_as_uint(x) & ~0x1FFFu); }
};

inline float __float_to_tf32(float x) {
  return x != x ? x : __uint_as_float((__float_as_uint(x) + 0x1000u) & ~0x1FFFu);
}

template <class Use, int m, int n, int k, class T, class Layout = void>
struct fragment {
  using element_type = T;
  using storage_element_type = typename lw_element<T>::Stored;
  static constexpr int rows = __is_same(Use, matrix_b) ? k : m;
  static constexpr int columns = __is_same(Use, matrix_a) ? k : n;
  static constexpr int num_elements = rows * columns / 32;
  static constexpr int num_storage_elements = num_elements;

  /// Where this lane's element lies in a tile in memory.
  static size_t offset(int element, size_t stride, bool by_columns) {
    const unsigned lane =
        (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32;
    const unsigned row = (lane * num_elements + element) / columns;
    const unsigned column = (lane * num_elements + element) % columns;
    return by_columns ? column * stride + row : row * stride + column;
  }

  void widen(double* values) const {
    for (int e = 0; e < num_elements; ++e) values[e] = lw_element<T>::value(x[e]);
  }

  storage_element_type x[num_elements];
};

template <class Fragment>
inline void fill_fragment(Fragment& tile, typename Fragment::storage_element_type value) {
  for (auto& element : tile.x) element = value;
}

template <class Fragment>
inline void load_matrix_sync(Fragment& tile, const typename Fragment::storage_element_type* from,
                             unsigned stride, layout_t layout) {
  lw::emulator::begin_tile_access(from, stride * sizeof *from);
  for (int e = 0; e < tile.num_elements; ++e)
    tile.x[e] = from[tile.offset(e, stride, layout == mem_col_major)];
}

template <class Use, int m, int n, int k, class T, class Layout>
inline void load_matrix_sync(fragment<Use, m, n, k, T, Layout>& tile,
                             const typename lw_element<T>::Stored* from, unsigned stride) {
  load_matrix_sync(tile, from, stride,
                   __is_same(Layout, col_major) ? mem_col_major : mem_row_major);
}

template <int m, int n, int k, class T>
inline void store_matrix_sync(T* to, const fragment<accumulator, m, n, k, T>& tile, unsigned stride,
                              layout_t layout) {
  lw::emulator::begin_tile_access(to, stride * sizeof *to);
  for (int e = 0; e < tile.num_elements; ++e)
    to[tile.offset(e, stride, layout == mem_col_major)] = tile.x[e];
}

template <int m, int n, int k, class Sum, class T, class LayoutA, class LayoutB>
inline void mma_sync(fragment<accumulator, m, n, k, Sum>& d,
                     const fragment<matrix_a, m, n, k, T, LayoutA>& a,
                     const fragment<matrix_b, m, n, k, T, LayoutB>& b,
                     const fragment<accumulator, m, n, k, Sum>& c) {
  double left[m * k / 32], right[k * n / 32], sums[m * n / 32];
  a.widen(left);
  b.widen(right);
  c.widen(sums);
  lw::emulator::multiply_tiles(m, n, k, left, right, sums, __is_same(Sum, int));
  for (int e = 0; e < d.num_elements; ++e) d.x[e] = (Sum)sums[e];
}

}  // namespace nvcuda::wmma
