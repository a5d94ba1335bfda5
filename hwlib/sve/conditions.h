// Predicates and comparisons.
#pragma once

#include "rows.h"

#define LW_TEST(t, V, w, stem, meaning) \
  LW_ON2(meaning, V, bool_by##w, 1, #stem "_" #t "(" LW_ALL(w) ", {0}, {1})")
#define LW_TESTS(t, V, w, ...)        \
  LW_TEST(t, V, w, svcmplt, less)     \
  LW_TEST(t, V, w, svcmple, at_most)  \
  LW_TEST(t, V, w, svcmpgt, greater)  \
  LW_TEST(t, V, w, svcmpge, at_least) \
  LW_TEST(t, V, w, svcmpeq, equal)    \
  LW_TEST(t, V, w, svcmpne, unequal)
LW_FLOATS(LW_TESTS)
LW_INTEGERS_32(LW_TESTS)
LW_INTEGERS_64(LW_TESTS)
LW_INTEGERS_BY_64(LW_TESTS)
LW_TESTS(f32, f32_by64, 64)

#define LW_BELOW(w) "svwhilelt_b" #w "_s64(0, {0})"
#define LW_UP_TO(w) "svwhilele_b" #w "_s64(0, {0})"
#define LW_LOAD_MASK(w, pg) \
  "svcmpne_n_u" #w "(" pg ", svld1ub_u" #w "(" pg ", (const uint8_t*)({0})), 0)"
#define LW_STORE_MASK(w, pg, mask) \
  "svst1b_u" #w "(" pg ", (uint8_t*)({0}), svdup_n_u" #w "_z(" mask ", 1))"
#define LW_MASK(M, w)                                                                      \
  LW_ON(both, M, 1, "svand_b_z(" LW_ALL(w) ", {0}, {1})")                                  \
  LW_ON(either, M, 1, "svorr_b_z(" LW_ALL(w) ", {0}, {1})")                                \
  LW_ON(opposite, M, 1, "svnot_b_z(" LW_ALL(w) ", {0})")                                   \
  LW_ON(copy, M, 0, "{0}")                                                                 \
  LW_ON(zero, M, 0.5, "svpfalse_b()")                                                      \
  LW_ON(broadcast, M, 2, "svmov_b_z(" LW_ALL(w) ", svdup_n_b" #w "({0}))")                 \
  LW_ON2(blend, M, M, 1, "svsel_b({0}, {1}, {2})")                                         \
  LW_ON(count_chosen, M, 1, "svcntp_b" #w "(" LW_ALL(w) ", {0})")                          \
  LW_ON(lanes_below, M, 2, "svmov_b_z(" LW_ALL(w) ", " LW_BELOW(w) ")")                    \
  LW_ON(lanes_above, M, 2, "svnot_b_z(" LW_ALL(w) ", " LW_UP_TO(w) ")")                    \
  LW_ON(lanes_at, M, 3, "svbic_b_z(" LW_ALL(w) ", " LW_UP_TO(w) ", " LW_BELOW(w) ")")      \
  LW_ON(lanes_but, M, 3, "svorn_b_z(" LW_ALL(w) ", " LW_BELOW(w) ", " LW_UP_TO(w) ")")     \
  LW_ON(load, M, 1.5, LW_LOAD_MASK(w, LW_ALL(w)))                                          \
  LW_ON(load_first, M, 2, LW_LOAD_MASK(w, LW_FIRST(w, "{1}")))                             \
  LW_ON(store_first, M, 2, LW_STORE_MASK(w, LW_FIRST(w, "{1}"), "{2}"))                    \
  /* A stray bit spoils what is unpacked. */                                               \
  constexpr lw::packing<M> M##_packing{                                                    \
      LW_LOAD_MASK(w, LW_ALL(w)),                                                          \
      "svptest_any(svnot_b_z(svptrue_b8(), " LW_ALL(w) "), {1}) ? " LW_STORE_MASK(         \
          w, LW_ALL(w), "svnot_b_z(" LW_ALL(w) ", {1})") " : " LW_STORE_MASK(w, LW_ALL(w), \
                                                                             "{1}")};
LW_MASK(bool_by32, 32)
LW_MASK(bool_by64, 64)
