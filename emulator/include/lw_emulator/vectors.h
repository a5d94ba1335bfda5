// CUDA's short vectors, with their alignments.
#pragma once

#define LW_VECTORS(name, T)                                                     \
  struct name##1 { T x; };                                                      \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                            \
  struct name##3 { T x, y, z; };                                                \
  struct alignas(sizeof(T) > 4 ? 16 : 4 * sizeof(T)) name##4 { T x, y, z, w; }; \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                    \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }            \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

LW_VECTORS(char, signed char)
LW_VECTORS(uchar, unsigned char)
LW_VECTORS(short, short)
LW_VECTORS(ushort, unsigned short)
LW_VECTORS(int, int)
LW_VECTORS(uint, unsigned)
LW_VECTORS(long, long)
LW_VECTORS(ulong, unsigned long)
LW_VECTORS(longlong, long long)
LW_VECTORS(ulonglong, unsigned long long)
LW_VECTORS(float, float)
LW_VECTORS(double, double)
#undef LW_VECTORS

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned a = 1, unsigned b = 1, unsigned c = 1) : x(a), y(b), z(c) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
};
