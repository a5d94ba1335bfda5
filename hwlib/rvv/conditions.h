// Masks and comparisons.
#pragma once

#include "arithmetic.h"
#include "moves.h"

#define LW_TEST(V, w, stem, meaning)                                    \
  LW_INSTRUCTION(__riscv_##stem##_vv_##V##_b##w, (meaning<V, b##w>), 1, \
                 LW_CALL(stem##_vv, V##_b##w, w, "{0}, {1}"))
#define LW_TESTS(V, w, u, stem)        \
  LW_TEST(V, w, stem##lt##u, less)     \
  LW_TEST(V, w, stem##le##u, at_most)  \
  LW_TEST(V, w, stem##gt##u, greater)  \
  LW_TEST(V, w, stem##ge##u, at_least) \
  LW_TEST(V, w, stem##eq, equal)       \
  LW_TEST(V, w, stem##ne, unequal)
LW_FLOATS(LW_TESTS, vmf)
LW_WIDE_INTEGERS(LW_TESTS, vms)

/// Compares the lane numbers, in a 64-bit row of the size `size`, with {0}.
#define LW_LANE_TEST(meaning, w, size, stem)    \
  LW_ON(meaning, b##w, 3,                       \
        LW_CALL(stem##_vx, i64##size##_b##w, w, \
                "__riscv_vreinterpret_i64" #size "(" LW_LANE_NUMBERS(u64##size, w) "), {0}"))
#define LW_NONZERO(a, count) "__riscv_vmsne(" a ", 0, " count ")"
#define LW_STORE_MASK(w, Bytes, mask, count)                                                      \
  LW_CALL_ON(vse8_v, Bytes,                                                                       \
             LW_INTO(uint8_t) ", " LW_CALL(vmerge_vxm, Bytes, w, LW_ZERO(Bytes, w) ", 1, " mask), \
             count)
#define LW_MASK(w, Bytes, size)                                                                    \
  LW_INTRINSIC(b##w, w, vmand_mm, both, 2, 1)                                                      \
  LW_INTRINSIC(b##w, w, vmor_mm, either, 2, 1)                                                     \
  LW_INTRINSIC(b##w, w, vmnot_m, opposite, 1, 1)                                                   \
  LW_INTRINSIC(b##w, w, vcpop_m, count_chosen, 1, 2)                                               \
  LW_ON(copy, b##w, 0, "{0}")                                                                      \
  LW_ON(zero, b##w, 0.5, "__riscv_vmclr_m_b" #w "(" LW_COUNT(w) ")")                               \
  LW_ON(broadcast, b##w, 2, LW_NONZERO(LW_CALL(vmv_v_x, Bytes, w, "{0}"), LW_COUNT(w)))            \
  LW_ON2(blend, b##w, b##w, 3,                                                                     \
         LW_CALL(                                                                                  \
             vmor_mm, b##w, w,                                                                     \
             LW_CALL(vmand_mm, b##w, w, "{1}, {0}") ", " LW_CALL(vmandn_mm, b##w, w, "{2}, {0}"))) \
  LW_LANE_TEST(lanes_below, w, size, vmslt)                                                        \
  LW_LANE_TEST(lanes_above, w, size, vmsgt)                                                        \
  LW_LANE_TEST(lanes_at, w, size, vmseq)                                                           \
  LW_LANE_TEST(lanes_but, w, size, vmsne)                                                          \
  LW_ON(load, b##w, 2, LW_NONZERO(LW_CALL(vle8_v, Bytes, w, LW_FROM(uint8_t)), LW_COUNT(w)))       \
  LW_ON(load_first, b##w, 3,                                                                       \
        LW_NONZERO(LW_CALL_ON(vle8_v, Bytes##_tu, LW_ZERO(Bytes, w) ", " LW_FROM(uint8_t), "{1}"), \
                   LW_COUNT(w)))                                                                   \
  LW_ON(store_first, b##w, 3, LW_STORE_MASK(w, Bytes, "{2}", "{1}"))                               \
  constexpr lw::packing<b##w> b##w##_packing{                                                      \
      LW_NONZERO(LW_CALL_ON(vle8_v, Bytes, LW_FROM(uint8_t), "256"), "256"),                       \
      LW_STORE_MASK(w, Bytes, "{1}", LW_COUNT(w))};
LW_MASK(32, u8mf4, m2)
LW_MASK(64, u8mf8, m1)
