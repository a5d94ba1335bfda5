// Loads, stores, broadcasts, tails, gathers and scatters. Idle lanes keep a row of zeros.
#pragma once

#include "rows.h"

#define LW_FROM(Element) "(const " #Element "*)({0})"
#define LW_INTO(Element) "(" #Element "*)({0})"

/// `e` is the width of an element, and `splat` the stem of its broadcast.
#define LW_MOVES(V, w, e, Element, splat)                                                         \
  LW_INSTRUCTION(__riscv_vle##e##_v_##V, load<V>, 1, LW_CALL(vle##e##_v, V, w, LW_FROM(Element))) \
  LW_INSTRUCTION(__riscv_vse##e##_v_##V, store<V>, 1,                                             \
                 LW_CALL(vse##e##_v, V, w, LW_INTO(Element) ", {1}"))                             \
  LW_INTRINSIC(V, w, splat, broadcast, 1, 1)                                                      \
  LW_ON(zero, V, 0.5, LW_CALL(splat, V, w, "0"))                                                  \
  LW_ON(copy, V, 0, "{0}")                                                                        \
  LW_ON(load_first, V, 2,                                                                         \
        LW_CALL_ON(vle##e##_v, V##_tu, LW_CALL(splat, V, w, "0") ", " LW_FROM(Element), "{1}"))   \
  LW_ON(store_first, V, 1.5, LW_CALL_ON(vse##e##_v, V, LW_INTO(Element) ", {2}", "{1}"))          \
  LW_ON(keep_first, V, 1, LW_CALL_ON(vmv_v_v, V##_tu, "{1}, {0}", "{2}"))                         \
  constexpr lw::packing<V> V##_packing{LW_CALL_ON(vle##e##_v, V, LW_FROM(Element), "256"),        \
                                       LW_CALL(vse##e##_v, V, w, LW_INTO(Element) ", {1}")};

/// The same and what a mask steers.
#define LW_MASKED_MOVES(V, w, e, Element, splat)                                                   \
  LW_MOVES(V, w, e, Element, splat)                                                                \
  LW_ON2(blend, V, b##w, 1, LW_CALL(vmerge_vvm, V, w, "{2}, {1}, {0}"))                            \
  LW_ON2(load_where, V, b##w, 2,                                                                   \
         LW_CALL(vle##e##_v, V##_mu, w, "{1}, " LW_CALL(splat, V, w, "0") ", " LW_FROM(Element)))  \
  LW_ON2(broadcast_where, V, b##w, 4,                                                              \
         LW_CALL(vlse##e##_v, V##_mu, w,                                                           \
                 "{1}, " LW_CALL(splat, V, w, "0") ", " LW_FROM(Element) ", 0"))                   \
  LW_ON2(load_first_where, V, b##w, 2,                                                             \
         LW_CALL_ON(vle##e##_v, V##_tumu, "{1}, " LW_CALL(splat, V, w, "0") ", " LW_FROM(Element), \
                    "{2}"))                                                                        \
  LW_ON2(store_first_where, V, b##w, 1,                                                            \
         LW_CALL_ON(vse##e##_v, V##_m, "{1}, " LW_INTO(Element) ", {2}", "{3}"))

#define LW_INTEGER_MOVES(MOVES, e, size, w)    \
  MOVES(i##e##size, w, e, int##e##_t, vmv_v_x) \
  MOVES(u##e##size, w, e, uint##e##_t, vmv_v_x)
LW_MASKED_MOVES(f32m1, 32, 32, float, vfmv_v_f)
LW_MASKED_MOVES(f64m1, 64, 64, double, vfmv_v_f)
LW_MASKED_MOVES(f32mf2, 64, 32, float, vfmv_v_f)
LW_INTEGER_MOVES(LW_MASKED_MOVES, 64, m1, 64)
LW_INTEGER_MOVES(LW_MASKED_MOVES, 32, m1, 32)
LW_INTEGER_MOVES(LW_MASKED_MOVES, 32, mf2, 64)
LW_INTEGER_MOVES(LW_MASKED_MOVES, 16, mf2, 32)
LW_INTEGER_MOVES(LW_MASKED_MOVES, 8, mf4, 32)
LW_INTEGER_MOVES(LW_MOVES, 16, m1, 16)
LW_INTEGER_MOVES(LW_MOVES, 8, mf2, 16)
LW_INTEGER_MOVES(LW_MOVES, 8, m1, 8)

// Offsets count bytes and have no sign, so they are made 64 bits wide. The stores are ordered.
#define LW_BYTES(multiply, size, w, bytes) \
  "__riscv_vreinterpret_u64" #size "(" LW_CALL(multiply, i64##size, w, "{1}, " #bytes) ")"
#define LW_INDEXED(V, w, W, offsets, Element, splat)                                            \
  LW_ON2(gather, V, W, V::lanes, LW_CALL(vluxei64_v, V, w, LW_FROM(Element) ", " offsets))      \
  LW_ON2(gather_first, V, W, V::lanes,                                                          \
         LW_CALL_ON(vluxei64_v, V##_tu,                                                         \
                    LW_CALL(splat, V, w, "0") ", " LW_FROM(Element) ", " offsets, "{2}"))       \
  LW_INSTRUCTION(gather_chosen_##V##_##W, (gather_chosen<V, W, b##w>), V::lanes,                \
                 LW_CALL(vluxei64_v, V##_mu, w,                                                 \
                         "{2}, " LW_CALL(splat, V, w, "0") ", " LW_FROM(Element) ", " offsets)) \
  LW_ON2(scatter_first, V, W, V::lanes,                                                         \
         LW_CALL_ON(vsoxei64_v, V, LW_INTO(Element) ", " offsets ", {2}", "{3}"))               \
  LW_INSTRUCTION(scatter_chosen_##V##_##W, (scatter_chosen<V, W, b##w>), V::lanes,              \
                 LW_CALL(vsoxei64_v, V##_m, w, "{2}, " LW_INTO(Element) ", " offsets ", {3}"))
LW_INDEXED(f32m1, 32, i32m1, LW_BYTES(vwmul_vx, m2, 32, 4), float, vfmv_v_f)
LW_INDEXED(i32m1, 32, i32m1, LW_BYTES(vwmul_vx, m2, 32, 4), int32_t, vmv_v_x)
LW_INDEXED(u32m1, 32, i32m1, LW_BYTES(vwmul_vx, m2, 32, 4), uint32_t, vmv_v_x)
#define LW_SMALL_BYTES(extend) LW_CALL(vsll_vx, u64m2, 32, LW_CALL(extend, u64m2, 32, "{1}") ", 2")
LW_INDEXED(f32m1, 32, u8mf4, LW_SMALL_BYTES(vzext_vf8), float, vfmv_v_f)
LW_INDEXED(i32m1, 32, u8mf4, LW_SMALL_BYTES(vzext_vf8), int32_t, vmv_v_x)
LW_INDEXED(f32m1, 32, u16mf2, LW_SMALL_BYTES(vzext_vf4), float, vfmv_v_f)
LW_INDEXED(f64m1, 64, i32mf2, LW_BYTES(vwmul_vx, m1, 64, 8), double, vfmv_v_f)
LW_INDEXED(f64m1, 64, i64m1, LW_BYTES(vmul_vx, m1, 64, 8), double, vfmv_v_f)
LW_INDEXED(i64m1, 64, i64m1, LW_BYTES(vmul_vx, m1, 64, 8), int64_t, vmv_v_x)

// A strided store may write its lanes in any order, which shows only at a stride of 0.
#define LW_STRIDED(V, w, e, Element, splat)                                                        \
  LW_ON(load_spaced, V, V::lanes / 2 + 1,                                                          \
        LW_CALL(vlse##e##_v, V, w, LW_FROM(Element) ", {1} * (" #e " / 8)"))                       \
  LW_ON(load_first_spaced, V, V::lanes / 2 + 2,                                                    \
        LW_CALL_ON(vlse##e##_v, V##_tu,                                                            \
                   LW_CALL(splat, V, w, "0") ", " LW_FROM(Element) ", {1} * (" #e " / 8)", "{2}")) \
  LW_ON(store_spaced, V, V::lanes / 2 + 1,                                                         \
        LW_CALL_ON(vsse##e##_v, V, LW_INTO(Element) ", {1} * (" #e " / 8), {2}", "{3}"))

template <class V>
void store_spaced(element_of<V>* p, lw::index stride, V a, lw::index count) {
  lw::assume(-65536 <= stride && stride <= 65536 && stride != 0);
  lw::assume(1 <= count && count <= V::lanes);
  for (lw::index l = 0; l < count; ++l) p[stride * l] = a[l];
}

LW_STRIDED(f32m1, 32, 32, float, vfmv_v_f)
LW_STRIDED(f64m1, 64, 64, double, vfmv_v_f)
LW_INTEGER_MOVES(LW_STRIDED, 32, m1, 32)
LW_STRIDED(i64m1, 64, 64, int64_t, vmv_v_x)
LW_STRIDED(i16mf2, 32, 16, int16_t, vmv_v_x)
LW_STRIDED(u8mf4, 32, 8, uint8_t, vmv_v_x)
