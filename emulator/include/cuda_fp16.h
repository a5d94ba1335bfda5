// Stands in for CUDA's header.
#pragma once

#include "lw_emulator/narrow.h"

namespace lw::emulator {

struct HalfFormat {
  static unsigned short round(double value) {
    // Processors convert floats quickly.
    const _Float16 half = (float)value == value ? (_Float16)(float)value : (_Float16)value;
    return __builtin_bit_cast(unsigned short, half);
  }
  static float widen(unsigned short bits) { return (float)__builtin_bit_cast(_Float16, bits); }
};

}  // namespace lw::emulator

using __half = lw::emulator::Narrow<lw::emulator::HalfFormat>;
using __half2 = lw::emulator::NarrowPair<lw::emulator::HalfFormat>;
using half = __half;
using half2 = __half2;

inline __half __float2half(float value) { return value; }
inline __half __float2half_rn(float value) { return value; }
inline __half __double2half(double value) { return value; }
inline __half __int2half_rn(int value) { return value; }
inline float __half2float(__half value) { return value; }
inline unsigned short __half_as_ushort(__half value) { return value.bits; }
inline short __half_as_short(__half value) { return (short)value.bits; }
inline __half __ushort_as_half(unsigned short bits) { return lw::emulator::value_of<__half>(bits); }
inline __half __short_as_half(short bits) { return __ushort_as_half(bits); }
inline __half2 __halves2half2(__half low, __half high) { return {low, high}; }
inline __half2 __floats2half2_rn(float low, float high) { return {low, high}; }
inline __half2 __float22half2_rn(float2 pair) { return {pair.x, pair.y}; }
inline float2 __half22float2(__half2 pair) { return {pair.x, pair.y}; }
inline __half __low2half(__half2 pair) { return pair.x; }
inline __half __high2half(__half2 pair) { return pair.y; }
