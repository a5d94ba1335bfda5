// Stands in for CUDA's header.
#pragma once

#include "lw_emulator/narrow.h"

namespace lw::emulator {

struct BrainFormat {
  static unsigned short round(double value) {
    if (value != value) return 0x7FFF;
    // Rounding to odd first makes the second rounding the only one.
    const float near = (float)value;
    unsigned bits = __float_as_uint(near);
    if (near != value) bits = (bits - (fabs(near) > fabs(value) ? 1 : 0)) | 1;
    return (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
  }
  static float widen(unsigned short bits) { return __uint_as_float((unsigned)bits << 16); }
};

}  // namespace lw::emulator

using __nv_bfloat16 = lw::emulator::Narrow<lw::emulator::BrainFormat>;
using __nv_bfloat162 = lw::emulator::NarrowPair<lw::emulator::BrainFormat>;
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;

inline __nv_bfloat16 __float2bfloat16(float value) { return value; }
inline __nv_bfloat16 __float2bfloat16_rn(float value) { return value; }
inline __nv_bfloat16 __double2bfloat16(double value) { return value; }
inline float __bfloat162float(__nv_bfloat16 value) { return value; }
inline unsigned short __bfloat16_as_ushort(__nv_bfloat16 value) { return value.bits; }
inline short __bfloat16_as_short(__nv_bfloat16 value) { return (short)value.bits; }
inline __nv_bfloat16 __ushort_as_bfloat16(unsigned short bits) {
  return lw::emulator::value_of<__nv_bfloat16>(bits);
}
inline __nv_bfloat16 __short_as_bfloat16(short bits) { return __ushort_as_bfloat16(bits); }
inline __nv_bfloat162 __halves2bfloat162(__nv_bfloat16 low, __nv_bfloat16 high) {
  return {low, high};
}
inline __nv_bfloat162 __floats2bfloat162_rn(float low, float high) { return {low, high}; }
inline float2 __bfloat1622float2(__nv_bfloat162 pair) { return {pair.x, pair.y}; }
