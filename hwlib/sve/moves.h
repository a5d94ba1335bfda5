// Loads, stores, broadcasts, tails, gathers and scatters.
#pragma once

#include "rows.h"

/// `load` and `store` name functions of a predicate and a pointer, which `cast` begins.
#define LW_MOVES(t, V, w, load_of, store_of, cast, load_helper, store_helper)                      \
  LW_ON(load, V, 0.5, load_of "(" LW_ALL(w) ", " cast("const ") ")", load_helper)                  \
  LW_ON(store, V, 1, store_of "(" LW_ALL(w) ", " cast("") ", {1})", store_helper)                  \
  LW_ON(load_first, V, 1, load_of "(" LW_FIRST(w, "{1}") ", " cast("const ") ")", load_helper)     \
  LW_ON(store_first, V, 1.5, store_of "(" LW_FIRST(w, "{1}") ", " cast("") ", {2})", store_helper) \
  LW_ON(broadcast, V, 0.5, "svdup_n_" #t "({0})")                                                  \
  LW_ON(zero, V, 0.25, "svdup_n_" #t "(0)")                                                        \
  LW_ON(copy, V, 0, "{0}")                                                                         \
  LW_ON(keep_first, V, 1, "svsel_" #t "(" LW_FIRST(w, "{2}") ", {0}, {1})")

#define LW_BOTH_FIRST(w, mask, count) "svmov_b_z(" LW_FIRST(w, count) ", " mask ")"

/// The same and what a mask steers.
#define LW_MASKED_MOVES(t, V, w, load_of, store_of, cast, load_helper, store_helper)       \
  LW_MOVES(t, V, w, load_of, store_of, cast, load_helper, store_helper)                    \
  LW_ON2(blend, V, bool_by##w, 0.5, "svsel_" #t "({0}, {1}, {2})")                         \
  LW_ON2(load_where, V, bool_by##w, 0.5, load_of "({1}, " cast("const ") ")", load_helper) \
  LW_ON2(store_where, V, bool_by##w, 1, store_of "({1}, " cast("") ", {2})", store_helper) \
  LW_ON2(load_first_where, V, bool_by##w, 1.5,                                             \
         load_of "(" LW_BOTH_FIRST(w, "{1}", "{2}") ", " cast("const ") ")", load_helper)  \
  LW_ON2(store_first_where, V, bool_by##w, 2,                                              \
         store_of "(" LW_BOTH_FIRST(w, "{1}", "{3}") ", " cast("") ", {2})", store_helper)

// Compilers take these accesses to have the pointer's type, so only bytes are ever cast.
#define LW_AS_IS(qualifier) "{0}"
#define LW_AS_S8(qualifier) "(" qualifier "int8_t*)({0})"
#define LW_AS_U8(qualifier) "(" qualifier "uint8_t*)({0})"

#define LW_DIRECT(MOVES, t, V, w, load_stem, store_stem, cast)        \
  MOVES(t, V, w, #load_stem "_" #t, #store_stem "_" #t, cast, "", "") \
  constexpr lw::packing<V> V##_packing{                               \
      #load_stem "_" #t "(" LW_MACHINE(w) ", " cast("const ") ")",    \
      #store_stem "_" #t "(" LW_MACHINE(w) ", " cast("") ", {1})"};
LW_DIRECT(LW_MASKED_MOVES, f32, f32xn, 32, svld1, svst1, LW_AS_IS)
LW_DIRECT(LW_MASKED_MOVES, f64, f64xn, 64, svld1, svst1, LW_AS_IS)
LW_DIRECT(LW_MASKED_MOVES, s32, i32xn, 32, svld1, svst1, LW_AS_IS)
LW_DIRECT(LW_MASKED_MOVES, u32, u32xn, 32, svld1, svst1, LW_AS_IS)
LW_DIRECT(LW_MASKED_MOVES, s32, i16_by32, 32, svld1sh, svst1h, LW_AS_IS)
LW_DIRECT(LW_MASKED_MOVES, u32, u16_by32, 32, svld1uh, svst1h, LW_AS_IS)
LW_DIRECT(LW_MASKED_MOVES, s32, i8_by32, 32, svld1sb, svst1b, LW_AS_S8)
LW_DIRECT(LW_MASKED_MOVES, u32, u8_by32, 32, svld1ub, svst1b, LW_AS_U8)
LW_DIRECT(LW_MOVES, s16, i16xn, 16, svld1, svst1, LW_AS_IS)
LW_DIRECT(LW_MOVES, u16, u16xn, 16, svld1, svst1, LW_AS_IS)
LW_DIRECT(LW_MOVES, s16, i8_by16, 16, svld1sb, svst1b, LW_AS_S8)
LW_DIRECT(LW_MOVES, u16, u8_by16, 16, svld1ub, svst1b, LW_AS_U8)
LW_DIRECT(LW_MOVES, s8, i8xn, 8, svld1, svst1, LW_AS_S8)
LW_DIRECT(LW_MOVES, u8, u8xn, 8, svld1, svst1, LW_AS_U8)

// `int64_t` is only one of C's two 64-bit types, so these go as bytes, which may alias both.
#define LW_BYTES_OF(w)                                           \
  "const svuint8_t ones = svreinterpret_u8_s" #w "(svdup_n_s" #w \
  "_z(pg, -1));"                                                 \
  "const svbool_t bytes = svcmpne_n_u8(svptrue_b8(), ones, 0);"
#define LW_AS_BYTES(MOVES, t, V, w, Vector, Element)                                           \
  MOVES(t, V, w, "lw_svld1_" #t, "lw_svst1_" #t, LW_AS_IS,                                     \
        "static inline " #Vector " lw_svld1_" #t "(svbool_t pg, const void* p) {" LW_BYTES_OF( \
            w) "return svreinterpret_" #t "_u8(svld1_u8(bytes, (const uint8_t*)p)); }",        \
        "static inline void lw_svst1_" #t "(svbool_t pg, void* p, " #Vector                    \
        " a) {" LW_BYTES_OF(w) "svst1_u8(bytes, (uint8_t*)p, svreinterpret_u8_" #t "(a)); }")  \
  constexpr lw::packing<V> V##_packing{                                                        \
      "svld1_" #t "(" LW_MACHINE(w) ", (const " #Element "*)({0}))",                           \
      "svst1_" #t "(" LW_MACHINE(w) ", (" #Element "*)({0}), {1})"};
LW_AS_BYTES(LW_MASKED_MOVES, s64, i64xn, 64, svint64_t, int64_t)
LW_AS_BYTES(LW_MASKED_MOVES, u64, u64xn, 64, svuint64_t, uint64_t)

#define LW_MACHINE_ROW(t, e, Element) "svld1_" #t "(" LW_MACHINE(e) ", (const " #Element "*)({0})"
#define LW_SPACED_PACKING(t, V, e, Element)                                            \
  constexpr lw::packing<V> V##_packing{                                                \
      "svzip1_" #t                                                                     \
      "(" LW_MACHINE_ROW(t, e, Element) "), " LW_MACHINE_ROW(t, e, Element) " + 64))", \
      "svst1_" #t "(" LW_MACHINE(e) ", (" #Element "*)({0}), svuzp1_" #t "({1}, {1}))"};

// Elements of `e` bits in the lower halves of lanes of `w`.
#define LW_SPACED(t, V, w, e, Vector, Element)                                                 \
  LW_MASKED_MOVES(t, V, w, "lw_svld1_" #V, "lw_svst1_" #V, LW_AS_IS,                           \
                  "static inline " #Vector " lw_svld1_" #V "(svbool_t pg, const " #Element     \
                  "* p) {"                                                                     \
                  "const " #Vector " a = svld1_" #t "(svuzp1_b" #e                             \
                  "(pg, svpfalse_b()), p);"                                                    \
                  "return svzip1_" #t "(a, a); }",                                             \
                  "static inline void lw_svst1_" #V "(svbool_t pg, " #Element "* p, " #Vector  \
                  " a) {"                                                                      \
                  "svst1_" #t "(svuzp1_b" #e "(pg, svpfalse_b()), p, svuzp1_" #t "(a, a)); }") \
  LW_SPACED_PACKING(t, V, e, Element)
LW_SPACED(f32, f32_by64, 64, 32, svfloat32_t, float)
LW_SPACED(s32, i32_by64, 64, 32, svint32_t, int32_t)
LW_SPACED(u32, u32_by64, 64, 32, svuint32_t, uint32_t)

#define LW_BROADCAST_WHERE(t, V, w, ...)    \
  LW_ON2(broadcast_where, V, bool_by##w, 2, \
         "svdup_n_" #t "_z({1}, svptest_any(" LW_ALL(w) ", {1}) ? *({0}) : 0)")
LW_FLOATS(LW_BROADCAST_WHERE)
LW_INTEGERS_32(LW_BROADCAST_WHERE)

/// `offsets` makes signed lanes of `w` bits from the row {1}, of type `W`.
#define LW_INDEXED(t, V, w, W, offsets, Element)                                              \
  LW_ON2(gather, V, W, V::lanes, LW_GATHER(t, w, LW_ALL(w), Element, offsets))                \
  LW_ON2(gather_first, V, W, V::lanes, LW_GATHER(t, w, LW_FIRST(w, "{2}"), Element, offsets)) \
  LW_INSTRUCTION(gather_chosen_##V##_##W, (gather_chosen<V, W, bool_by##w>), V::lanes,        \
                 LW_GATHER(t, w, "{2}", Element, offsets))                                    \
  LW_ON2(scatter_first, V, W, V::lanes,                                                       \
         LW_SCATTER(t, w, LW_FIRST(w, "{3}"), Element, offsets, "{2}"))                       \
  LW_INSTRUCTION(scatter_chosen_##V##_##W, (scatter_chosen<V, W, bool_by##w>), V::lanes,      \
                 LW_SCATTER(t, w, "{2}", Element, offsets, "{3}"))
#define LW_GATHER(t, w, pg, Element, offsets) \
  "svld1_gather_s" #w "index_" #t "(" pg ", (const " #Element "*)({0}), " offsets ")"
#define LW_SCATTER(t, w, pg, Element, offsets, value) \
  "svst1_scatter_s" #w "index_" #t "(" pg ", (" #Element "*)({0}), " offsets ", " value ")"
#define LW_OFFSETS_BY_64 "svextw_s64_x(" LW_ALL(64) ", svreinterpret_s64_s32({1}))"
LW_INDEXED(f32, f32xn, 32, i32xn, "{1}", float)
LW_INDEXED(s32, i32xn, 32, i32xn, "{1}", int32_t)
LW_INDEXED(u32, u32xn, 32, i32xn, "{1}", uint32_t)
LW_INDEXED(f32, f32xn, 32, u8_by32, "svreinterpret_s32_u32({1})", float)
LW_INDEXED(s32, i32xn, 32, u8_by32, "svreinterpret_s32_u32({1})", int32_t)
LW_INDEXED(f32, f32xn, 32, u16_by32, "svreinterpret_s32_u32({1})", float)
LW_INDEXED(f64, f64xn, 64, i32_by64, LW_OFFSETS_BY_64, double)
LW_INDEXED(f64, f64xn, 64, i64xn, "{1}", double)
LW_INDEXED(s64, i64xn, 64, i64xn, "{1}", int64_t)

#define LW_STEPS(w) "svindex_s" #w "(0, {1})"
#define LW_STRIDED(t, V, w, Element)                                                               \
  LW_ON(load_spaced, V, V::lanes, LW_GATHER(t, w, LW_ALL(w), Element, LW_STEPS(w)))                \
  LW_ON(load_first_spaced, V, V::lanes, LW_GATHER(t, w, LW_FIRST(w, "{2}"), Element, LW_STEPS(w))) \
  LW_ON(store_strided, V, V::lanes,                                                                \
        LW_SCATTER(t, w, LW_FIRST(w, "{3}"), Element, LW_STEPS(w), "{2}"))
LW_STRIDED(f32, f32xn, 32, float)
LW_STRIDED(s32, i32xn, 32, int32_t)
LW_STRIDED(u32, u32xn, 32, uint32_t)
LW_STRIDED(f64, f64xn, 64, double)
LW_STRIDED(s64, i64xn, 64, int64_t)
