// A 16-bit floating-point type. `Format` converts its bits.
#pragma once

#include "../cuda_runtime.h"

namespace lw::emulator {

template <class Format>
struct Narrow {
  Narrow() = default;
  template <class Number, class = decltype(Number() * 1.0)>
    requires(!__is_class(Number))
  Narrow(Number value) : bits(Format::round((double)value)) {}
  operator float() const { return Format::widen(bits); }

  Narrow operator-() const { return value_of<Narrow>(bits ^ 0x8000u); }
  Narrow& operator+=(Narrow other) { return *this = *this + other; }
  Narrow& operator-=(Narrow other) { return *this = *this - other; }
  Narrow& operator*=(Narrow other) { return *this = *this * other; }
  Narrow& operator/=(Narrow other) { return *this = *this / other; }

  unsigned short bits;
};

// A float has more than twice the digits, so rounding twice does no harm.
#define LW_OPERATOR(sign)                                                   \
  template <class Format>                                                   \
  inline Narrow<Format> operator sign(Narrow<Format> a, Narrow<Format> b) { \
    return (float)a sign(float) b;                                          \
  }
LW_OPERATOR(+)
LW_OPERATOR(-)
LW_OPERATOR(*)
LW_OPERATOR(/)
#undef LW_OPERATOR

template <class Format>
struct alignas(4) NarrowPair {
  Narrow<Format> x, y;
};

template <class Format>
inline Narrow<Format> __hadd(Narrow<Format> a, Narrow<Format> b) {
  return a + b;
}
template <class Format>
inline Narrow<Format> __hsub(Narrow<Format> a, Narrow<Format> b) {
  return a - b;
}
template <class Format>
inline Narrow<Format> __hmul(Narrow<Format> a, Narrow<Format> b) {
  return a * b;
}
template <class Format>
inline Narrow<Format> __hneg(Narrow<Format> a) {
  return -a;
}
template <class Format>
inline Narrow<Format> __habs(Narrow<Format> a) {
  return value_of<Narrow<Format>>(a.bits & 0x7FFFu);
}
template <class Format>
inline float __low2float(NarrowPair<Format> pair) {
  return pair.x;
}
template <class Format>
inline float __high2float(NarrowPair<Format> pair) {
  return pair.y;
}

}  // namespace lw::emulator
