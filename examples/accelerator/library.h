// What the commands of systolic.h mean. docs/accelerator.md walks through this file.
#pragma once

#include <loopwright/hardware.h>

constexpr lw::target systolic{.includes = "\"systolic.h\"", .sources = "simulator.c"};

constexpr lw::unit array{
    .asynchronous = true, .enter = "systolic_acquire()", .leave = "systolic_release()"};

constexpr lw::memory scratchpad{.registers = 16384, .named = lw::by_address};
constexpr lw::memory accumulator{.registers = 1024, .named = lw::by_address};
using bytes = lw::tile<scratchpad, signed char, 16>;
using sums = lw::tile<accumulator, int, 16>;

// How `loopwright hwcheck` fills and reads a row.
constexpr lw::packing<bytes> bytes_packing{
    .pack = "__builtin_memcpy(systolic_debug_bytes({1}), {0}, 16)",
    .unpack = "__builtin_memcpy({0}, systolic_debug_bytes({1}), 16)"};
constexpr lw::packing<sums> sums_packing{
    .pack = "__builtin_memcpy(systolic_debug_sums({1}), {0}, 64)",
    .unpack = "__builtin_memcpy({0}, systolic_debug_sums({1}), 64)"};

constexpr lw::setting stride0{};
constexpr lw::setting stride1{};
constexpr lw::setting stride_in{};
constexpr lw::setting stride_out{};
constexpr lw::setting shift{};

namespace meaning {

using lw::index;

template <const lw::setting& Which>
void configure(index value) {
  lw::set(Which, value);
}

template <class Tile, const lw::setting& Stride>
void load(Tile to, lw::window<const typename Tile::element> from, index stride, index rows,
          index columns) {
  lw::assume(1 <= rows && rows <= 16 && 1 <= columns && columns <= 16);
  lw::need(Stride, stride);
  for (index i = 0; i < rows; ++i)
    for (index j = 0; j < columns; ++j) to[i][j] = from[i][j];
}

inline void clear(sums to, index rows, index columns) {
  lw::assume(1 <= rows && rows <= 16 && 1 <= columns && columns <= 16);
  for (index i = 0; i < rows; ++i)
    for (index j = 0; j < columns; ++j) to[i][j] = 0;
}

inline void multiply(sums c, bytes a, bytes b, index rows, index columns, index depth) {
  lw::assume(1 <= rows && rows <= 16 && 1 <= columns && columns <= 16);
  lw::assume(1 <= depth && depth <= 16);
  for (index i = 0; i < rows; ++i)
    for (index j = 0; j < columns; ++j)
      for (index k = 0; k < depth; ++k)
        c[i][j] = int(unsigned(c[i][j]) + unsigned(a[i][k] * b[k][j]));
}

inline void store(lw::window<int> to, index stride, sums from, index rows, index columns) {
  lw::assume(1 <= rows && rows <= 16 && 1 <= columns && columns <= 16);
  lw::need(stride_out, stride);
  for (index i = 0; i < rows; ++i)
    for (index j = 0; j < columns; ++j) to[i][j] = from[i][j];
}

inline void store_narrow(lw::window<signed char> to, index stride, sums from, index rows,
                         index columns, int bits) {
  lw::assume(1 <= rows && rows <= 16 && 1 <= columns && columns <= 16);
  lw::assume(0 <= bits && bits <= 31);
  lw::need(stride_out, stride);
  lw::need(shift, bits);
  for (index i = 0; i < rows; ++i)
    for (index j = 0; j < columns; ++j) to[i][j] = lw::min(lw::max(from[i][j] >> bits, -128), 127);
}

}  // namespace meaning

constexpr lw::instruction set_stride0{meaning::configure<stride0>,
                                      {.form = "systolic_configure(kSystolicStride0, {0})"}};
constexpr lw::instruction set_stride1{meaning::configure<stride1>,
                                      {.form = "systolic_configure(kSystolicStride1, {0})"}};
constexpr lw::instruction set_stride_in{meaning::configure<stride_in>,
                                        {.form = "systolic_configure(kSystolicStrideIn, {0})"}};
constexpr lw::instruction set_stride_out{meaning::configure<stride_out>,
                                         {.form = "systolic_configure(kSystolicStrideOut, {0})"}};
constexpr lw::instruction set_shift{meaning::configure<shift>,
                                    {.form = "systolic_configure(kSystolicShift, {0})"}};

// The device takes strides and the shift from its registers, so the forms leave them out.
constexpr lw::instruction load0{meaning::load<bytes, stride0>,
                                {.cost = 16, .form = "systolic_load(0, {0}, {1}, {3}, {4})"}};
constexpr lw::instruction load1{meaning::load<bytes, stride1>,
                                {.cost = 16, .form = "systolic_load(1, {0}, {1}, {3}, {4})"}};
constexpr lw::instruction load_sums{meaning::load<sums, stride_in>,
                                    {.cost = 64, .form = "systolic_load_sums({0}, {1}, {3}, {4})"}};
constexpr lw::instruction clear_sums{meaning::clear,
                                     {.cost = 16, .form = "systolic_clear_sums({0}, {1}, {2})"}};
constexpr lw::instruction multiply{
    meaning::multiply, {.cost = 16, .form = "systolic_multiply({0}, {1}, {2}, {3}, {4}, {5})"}};
constexpr lw::instruction store{meaning::store,
                                {.cost = 64, .form = "systolic_store({0}, {2}, {3}, {4})"}};
constexpr lw::instruction store_narrow{
    meaning::store_narrow, {.cost = 16, .form = "systolic_store_narrow({0}, {2}, {3}, {4})"}};
