// Permutations, interleaving loads and stores, and horizontal reductions. An intrinsic that counts
// from the middle or the end of the machine's vector is steered to the row's own.
#pragma once

#include "moves.h"

#define LW_UPPER(t, w, a) "svext_" #t "(" a ", " a ", " LW_COUNT(w) " / 2)"
#define LW_UNZIPPED(t, w, n)                                             \
  "svsplice_" #t "(" LW_FIRST(w, LW_COUNT(w) " / 2") ", svuzp" #n "_" #t \
                                                     "({0}, {0}), "      \
                                                     "svuzp" #n "_" #t "({1}, {1}))"
#define LW_PERMUTATIONS(t, V, w, U)                                                           \
  LW_INSTRUCTION(svzip1_##t, (zip<V, 0>), 0.5)                                                \
  LW_INSTRUCTION(zip_upper_##V, (zip<V, 1>), 1.5,                                             \
                 "svzip1_" #t "(" LW_UPPER(t, w, "{0}") ", " LW_UPPER(t, w, "{1}") ")")       \
  LW_INSTRUCTION(unzip_even_##V, (unzip<V, 0>), 2, LW_UNZIPPED(t, w, 1))                      \
  LW_INSTRUCTION(unzip_odd_##V, (unzip<V, 1>), 2, LW_UNZIPPED(t, w, 2))                       \
  LW_INSTRUCTION(svtrn1_##t, (transpose_pairs<V, 0>), 0.5)                                    \
  LW_INSTRUCTION(svtrn2_##t, (transpose_pairs<V, 1>), 0.5)                                    \
  LW_INSTRUCTION(svdup_lane_##t, spread_lane<V>, 0.5)                                         \
  LW_ON(read_lane, V, 2, "svlastb_" #t "(" LW_FIRST(w, "{1} + 1") ", {0})")                   \
  LW_ON(window, V, 2,                                                                         \
        "svsplice_" #t "(svnot_b_z(" LW_ALL(w) ", " LW_FIRST(w, "{2}") "), {0}, {1})")        \
  LW_INSTRUCTION(reverse_##V, (reverse_groups<V, V::lanes>), 0.5,                             \
                 "svtbl_" #t "({0}, svindex_u" #w "(" LW_COUNT(w) " - 1, (uint" #w "_t)-1))") \
  LW_ON2(look_up, V, U, 2,                                                                    \
         "svsel_" #t "(svcmplt_n_u" #w                                                        \
         "(" LW_ALL(w) ", {1}, " LW_COUNT(w) "), svtbl_" #t "({0}, {1}), svdup_n_" #t "(0))")
LW_PERMUTATIONS(f32, f32xn, 32, u32xn)
LW_PERMUTATIONS(f64, f64xn, 64, u64xn)
LW_PERMUTATIONS(s32, i32xn, 32, u32xn)
LW_PERMUTATIONS(s16, i16xn, 16, u16xn)
LW_PERMUTATIONS(u8, u8xn, 8, u8xn)

// Two to four registers as one row, such as `f32xnx3`. They compute nothing.

constexpr lw::memory zx2{.registers = 16, .sizeless = true, .tuples = true};
constexpr lw::memory zx3{.registers = 10, .sizeless = true, .tuples = true};
constexpr lw::memory zx4{.registers = 8, .sizeless = true, .tuples = true};

#define LW_PACK_MEMBER(i, t, w) "svld1_" #t "(" LW_MACHINE(w) ", {0} + " #i " * " LW_COUNT(w) ")"
#define LW_UNPACK_MEMBER(i, t, w, n) \
  "svst1_" #t "(" LW_ALL(w) ", {0} + " #i " * " LW_COUNT(w) ", svget" #n "_" #t "({1}, " #i "))"
#define LW_TUPLE(t, V, w, stem, cast, n, join)                                 \
  using V##x##n = lw::row<zx##n, V::element, n * V::lanes, #stem "x" #n "_t">; \
  LW_INSTRUCTION(svld##n##_##t, (load_deinterleaving<V##x##n, n>), n,          \
                 "svld" #n "_" #t "(" LW_ALL(w) ", " cast("const ") ")")       \
  LW_INSTRUCTION(svst##n##_##t, (store_interleaving<V##x##n, n>), n,           \
                 "svst" #n "_" #t "(" LW_ALL(w) ", " cast("") ", {1})")        \
  LW_INSTRUCTION(svget##n##_##t, (member<V, V##x##n>), 0)                      \
  LW_INSTRUCTION(svcreate##n##_##t, (join<V##x##n, V>), 0)                     \
  constexpr lw::packing<V##x##n> V##x##n##_packing{                            \
      "svcreate" #n "_" #t "(" LW_EACH_OF_##n(LW_PACK_MEMBER, t, w) ")",       \
      "(" LW_EACH_OF_##n(LW_UNPACK_MEMBER, t, w, n) ")"};
#define LW_TUPLES(...)                  \
  LW_TUPLE(__VA_ARGS__, 2, join_halves) \
  LW_TUPLE(__VA_ARGS__, 3, join_three)  \
  LW_TUPLE(__VA_ARGS__, 4, join_four)
LW_TUPLES(f32, f32xn, 32, svfloat32, LW_AS_IS)
LW_TUPLES(u8, u8xn, 8, svuint8, LW_AS_U8)

#define LW_REDUCTION(t, V, w, stem, meaning) \
  LW_INSTRUCTION(stem##_##t, meaning<V>, 2, #stem "_" #t "(" LW_ALL(w) ", {0})")
#define LW_TOTAL(t, V, w, ...)                                       \
  LW_INSTRUCTION(svaddv_##t, (wrapping_total<V, widest_like<V>>), 2, \
                 "svaddv_" #t "(" LW_ALL(w) ", {0})")
#define LW_TOTAL_IN_ORDER(t, V, w, ...)                       \
  LW_INSTRUCTION(svadda_##t, total_in_order<V>, 2 * V::lanes, \
                 "svadda_" #t "(" LW_ALL(w) ", {0}, {1})")    \
  LW_ON(total_from_first, V, 2 * V::lanes, "svadda_" #t "(" LW_ALL(w) ", -0.0f, {0})")

LW_INTEGERS(LW_TOTAL)
LW_INTEGERS(LW_REDUCTION, svminv, least_lane)
LW_INTEGERS(LW_REDUCTION, svmaxv, greatest_lane)
LW_FLOATS(LW_TOTAL_IN_ORDER)
LW_FLOATS(LW_REDUCTION, svminv, least_lane_or_nan)
LW_FLOATS(LW_REDUCTION, svmaxv, greatest_lane_or_nan)
LW_ON(wrapping_total, i32xn, 2, "(int32_t)svaddv_s32(" LW_ALL(32) ", {0})")
LW_ON(wrapping_total, u32xn, 2, "(uint32_t)svaddv_u32(" LW_ALL(32) ", {0})")
