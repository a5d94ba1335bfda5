// The variables and functions that device code has built in.
#pragma once

#include <math.h>

#include "calls.h"
#include "vectors.h"

// Each is constant for as long as one thread runs.
extern const uint3 threadIdx __asm__("lw_emulator_thread_index");
extern const uint3 blockIdx __asm__("lw_emulator_block_index");
extern const dim3 blockDim __asm__("lw_emulator_block_shape");
extern const dim3 gridDim __asm__("lw_emulator_grid_shape");
constexpr int warpSize = 32;

inline void __syncthreads(int line = __builtin_LINE()) {
  lw::emulator::synchronize_block(line, false);
}
inline int __syncthreads_count(int vote, int line = __builtin_LINE()) {
  return lw::emulator::synchronize_block(line, vote != 0);
}
inline int __syncthreads_or(int vote, int line = __builtin_LINE()) {
  return __syncthreads_count(vote, line) != 0;
}
inline int __syncthreads_and(int vote, int line = __builtin_LINE()) {
  return __syncthreads_count(!vote, line) == 0;
}
inline void __syncwarp(unsigned mask = ~0u) { lw::emulator::synchronize_warp(mask); }
inline unsigned __ballot_sync(unsigned mask, int vote) {
  return lw::emulator::ballot(mask, vote != 0);
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
inline void __trap() { __builtin_trap(); }

#define LW_SHUFFLE(name, kind)                                                        \
  template <class T>                                                                  \
  inline T name(unsigned mask, T value, int operand, int width = 32) {                \
    using namespace lw::emulator;                                                     \
    return value_of<T>(shuffle(mask, bits_of(value), Shuffle::kind, operand, width)); \
  }
LW_SHUFFLE(__shfl_sync, Index)
LW_SHUFFLE(__shfl_up_sync, Up)
LW_SHUFFLE(__shfl_down_sync, Down)
LW_SHUFFLE(__shfl_xor_sync, Butterfly)
#undef LW_SHUFFLE

namespace lw::emulator {

template <class T>
struct Same {
  using Type = T;
};

/// Kept out of line and unobserved, so that its accesses are not taken for plain ones.
template <class T, class Change>
__attribute__((noinline, no_sanitize("thread", "undefined"))) T replace(T* at, T value, T other,
                                                                        Change) {
  const T old = *at;
  *at = Change::of(old, value, other);
  return old;
}

}  // namespace lw::emulator

#define LW_ATOMIC(name, result)                                                               \
  template <class T>                                                                          \
  inline T name(T* at, typename lw::emulator::Same<T>::Type value,                            \
                typename lw::emulator::Same<T>::Type other = {}) {                            \
    struct Change {                                                                           \
      __attribute__((no_sanitize("undefined"))) static T of(T a, T b, T c) { return result; } \
    };                                                                                        \
    lw::emulator::begin_atomic(at, sizeof(T));                                                \
    return lw::emulator::replace(at, value, other, Change{});                                 \
  }
LW_ATOMIC(atomicAdd, a + b)
LW_ATOMIC(atomicSub, a - b)
LW_ATOMIC(atomicMin, b < a ? b : a)
LW_ATOMIC(atomicMax, a < b ? b : a)
LW_ATOMIC(atomicAnd, (a & b))
LW_ATOMIC(atomicOr, a | b)
LW_ATOMIC(atomicXor, a ^ b)
LW_ATOMIC(atomicExch, b)
LW_ATOMIC(atomicCAS, a == b ? c : a)
#undef LW_ATOMIC

inline size_t __cvta_generic_to_shared(const void* pointer) {
  return lw::emulator::shared_address(pointer);
}
inline void* __cvta_shared_to_generic(size_t address) {
  return lw::emulator::shared_pointer(address);
}
inline size_t __cvta_generic_to_global(const void* pointer) { return (size_t)pointer; }

#define LW_LOAD(name)          \
  template <class T>           \
  inline T name(const T* at) { \
    return *at;                \
  }
#define LW_STORE(name)                                                  \
  template <class T>                                                    \
  inline void name(T* at, typename lw::emulator::Same<T>::Type value) { \
    *at = value;                                                        \
  }
LW_LOAD(__ldg)
LW_LOAD(__ldca)
LW_LOAD(__ldcg)
LW_LOAD(__ldcs)
LW_STORE(__stcg)
LW_STORE(__stcs)
LW_STORE(__stwb)
#undef LW_LOAD
#undef LW_STORE

#define LW_BIT_CAST(name, From, To) \
  inline To name(From value) { return __builtin_bit_cast(To, value); }
LW_BIT_CAST(__float_as_int, float, int)
LW_BIT_CAST(__float_as_uint, float, unsigned)
LW_BIT_CAST(__int_as_float, int, float)
LW_BIT_CAST(__uint_as_float, unsigned, float)
LW_BIT_CAST(__double_as_longlong, double, long long)
LW_BIT_CAST(__longlong_as_double, long long, double)
#undef LW_BIT_CAST

template <class A, class B, class = decltype(+A() % 1 + B() % 1)>
inline auto min(A a, B b) {
  return b < a ? +b : +a;
}
template <class A, class B, class = decltype(+A() % 1 + B() % 1)>
inline auto max(A a, B b) {
  return a < b ? +b : +a;
}
inline float min(float a, float b) { return fminf(a, b); }
inline float max(float a, float b) { return fmaxf(a, b); }
inline double min(double a, double b) { return fmin(a, b); }
inline double max(double a, double b) { return fmax(a, b); }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fsub_rn(float a, float b) { return a - b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline float __fdiv_rn(float a, float b) { return a / b; }
inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
inline float __frcp_rn(float x) { return 1 / x; }
inline float __fsqrt_rn(float x) { return sqrtf(x); }
inline float __fdividef(float a, float b) { return a * (1 / b); }
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
// The C library declares these names for itself.
#define __expf(x) exp2f((x) * 1.44269504f)
#define __logf(x) (log2f(x) * 0.693147181f)
#define rsqrtf(x) (1 / sqrtf(x))
