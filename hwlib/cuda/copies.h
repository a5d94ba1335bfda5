// One thread's copies of 16 and 8 bytes, between any two of global memory, shared memory and
// registers.
#pragma once

#include <loopwright/hardware.h>

namespace copied {

template <class T, int Bytes>
void piece(T* to, const T* from) {
  lw::aligned(to, Bytes);
  lw::aligned(from, Bytes);
  for (lw::index l = 0; l < Bytes / lw::index(sizeof(T)); ++l) to[l] = from[l];
}

constexpr const char* kHelper = R"(template <int N, class T>
static __device__ __forceinline__ void lw_copy(T* to, const T* from) {
  struct alignas(N * sizeof(T)) piece {
    T elements[N];
  };
  *reinterpret_cast<piece*>(to) = *reinterpret_cast<const piece*>(from);
})";

}  // namespace copied

#define LW_COPIES(name, T, in16, in8)                                                             \
  constexpr lw::instruction copy16_##name{                                                        \
      copied::piece<T, 16>, {.form = "lw_copy<" #in16 ">({0}, {1})", .helper = copied::kHelper}}; \
  constexpr lw::instruction copy8_##name{                                                         \
      copied::piece<T, 8>, {.form = "lw_copy<" #in8 ">({0}, {1})", .helper = copied::kHelper}};
LW_COPIES(f32, float, 4, 2)
LW_COPIES(f64, double, 2, 1)
LW_COPIES(f16, _Float16, 8, 4)
LW_COPIES(bf16, __bf16, 8, 4)
LW_COPIES(i8, signed char, 16, 8)
LW_COPIES(u8, unsigned char, 16, 8)
LW_COPIES(i16, short, 8, 4)
LW_COPIES(u16, unsigned short, 8, 4)
LW_COPIES(i32, int, 4, 2)
LW_COPIES(u32, unsigned, 4, 2)
#undef LW_COPIES
