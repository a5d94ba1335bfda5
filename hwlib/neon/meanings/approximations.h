// The bodies of exp, log and tanh on floats, with the methods and bounds of the AVX2 library. They
// keep infinities, NaN and denormals. The library defines the types `LW_F` and `LW_I`, and:
//
//   LW_SET(x), LW_ADD, LW_SUB, LW_MUL, LW_DIV       LW_SET_INT(n), LW_ADD_INT, LW_SUB_INT
//   LW_FMA(a, b, c) and LW_FMS(a, b, c): c ± a b    LW_SHL(a, n), LW_SHR(a, n)
//   LW_AT_LEAST(a, b), LW_AT_MOST: NaN if `a` is    LW_TO_BITS, LW_FROM_BITS
//   LW_IF_LESS(a, b, then, otherwise), LW_IF_EQUAL  LW_TO_NEAREST, LW_TO_FLOAT
//   LW_ABS(a), LW_WITH_SIGN(a, of)
#pragma once

#include "declare.h"

/// Splits `x` into `n` ln(2) + `r`, and sets `p` to (exp(r) - 1 - r) / r^2.
#define LW_REDUCED(x)                                                 \
  const LW_I n = LW_TO_NEAREST(LW_MUL(x, LW_SET(1.44269504f)));       \
  LW_F r = LW_FMS(LW_TO_FLOAT(n), LW_SET(0.693359375f), x);           \
  r = LW_FMS(LW_TO_FLOAT(n), LW_SET(-2.12194440e-4f), r);             \
  LW_F p = LW_FMA(LW_SET(1.98412698e-4f), r, LW_SET(1.38888889e-3f)); \
  p = LW_FMA(p, r, LW_SET(8.33333333e-3f));                           \
  p = LW_FMA(p, r, LW_SET(4.16666667e-2f));                           \
  p = LW_FMA(p, r, LW_SET(1.66666667e-1f));                           \
  p = LW_FMA(p, r, LW_SET(0.5f));

#define LW_TWO_TO(n) LW_FROM_BITS(LW_ADD_INT(LW_SHL(n, 23), LW_SET_INT(0x3F800000)))

// 2^n goes in two halves, so that the result can be denormal or infinite.
#define LW_EXP_BODY                    \
  x = LW_AT_LEAST(x, LW_SET(-104.0f)); \
  x = LW_AT_MOST(x, LW_SET(89.0f));    \
  LW_REDUCED(x)                        \
  p = LW_FMA(p, r, LW_SET(1.0f));      \
  p = LW_FMA(p, r, LW_SET(1.0f));      \
  const LW_I half = LW_SHR(n, 1);      \
  p = LW_MUL(p, LW_TWO_TO(half));      \
  return LW_MUL(p, LW_TWO_TO(LW_SUB_INT(n, half)));

#define LW_LOG_BODY                                                                        \
  const LW_F least_normal = LW_SET(1.17549435e-38f);                                       \
  const LW_F zero = LW_SET(0.0f);                                                          \
  const LW_F normal = LW_IF_LESS(x, least_normal, LW_MUL(x, LW_SET(8388608.0f)), x);       \
  const LW_I e = LW_SHR(LW_SUB_INT(LW_TO_BITS(normal), LW_SET_INT(0x3F3504F3)), 23);       \
  const LW_F n = LW_SUB(LW_TO_FLOAT(e), LW_IF_LESS(x, least_normal, LW_SET(23.0f), zero)); \
  const LW_F m = LW_FROM_BITS(LW_SUB_INT(LW_TO_BITS(normal), LW_SHL(e, 23)));              \
  const LW_F f = LW_SUB(m, LW_SET(1.0f));                                                  \
  const LW_F s = LW_DIV(f, LW_ADD(f, LW_SET(2.0f)));                                       \
  const LW_F z = LW_MUL(s, s);                                                             \
  LW_F p = LW_FMA(LW_SET(0.222222222f), z, LW_SET(0.285714286f));                          \
  p = LW_FMA(p, z, LW_SET(0.4f));                                                          \
  p = LW_FMA(p, z, LW_SET(0.666666667f));                                                  \
  p = LW_FMS(s, LW_FMS(p, z, f), f);                                                       \
  p = LW_FMA(n, LW_SET(-2.12194440e-4f), p);                                               \
  p = LW_FMA(n, LW_SET(0.693359375f), p);                                                  \
  p = LW_IF_LESS(zero, x, p, LW_SET(__builtin_nanf("")));                                  \
  p = LW_IF_EQUAL(x, zero, LW_SET(-__builtin_inff()), p);                                  \
  return LW_IF_LESS(LW_SET(3.40282347e38f), x, x, p);

#define LW_TANH_BODY                                            \
  const LW_F twice = LW_ABS(LW_ADD(x, x));                      \
  const LW_F y = LW_AT_MOST(twice, LW_SET(20.0f));              \
  LW_REDUCED(y)                                                 \
  p = LW_FMA(LW_MUL(p, r), r, r);                               \
  const LW_F scale = LW_TWO_TO(n);                              \
  const LW_F t = LW_FMA(p, scale, LW_SUB(scale, LW_SET(1.0f))); \
  return LW_WITH_SIGN(LW_DIV(t, LW_ADD(t, LW_SET(2.0f))), x);

// Each takes the head of a function of `x`, and gives its definition as a string.

#define LW_EXP(head)                                                 \
  "/* exp to within 2 ulp: 2^n exp(r), where |r| <= ln(2) / 2. */\n" \
  "static inline " head " {" LW_TEXT(LW_EXP_BODY) "}"
#define LW_LOG(head)                                                                    \
  "/* log to within 2 ulp: n ln(2) + 2 atanh(f / (2 + f)), where x = 2^n (1 + f). */\n" \
  "static inline " head " {" LW_TEXT(LW_LOG_BODY) "}"
#define LW_TANH(head)                                                                       \
  "/* tanh to within 3 ulp: t / (t + 2) with the sign of x, where t = exp(2 |x|) - 1. */\n" \
  "static inline " head " {" LW_TEXT(LW_TANH_BODY) "}"
