// The dot products of VNNI and BF16 at this width.

#ifdef LW_EXTRA_vnni
constexpr const char* TAGGED(in_register) =
    "/* Without this, g++ loads a factor again for each product that shares it. */\n" LW_TEXT(
        static inline PI TAGGED(lw_in_register)(
            PI a)) " {\n#ifndef __clang__\n__asm__(\"\" : \"+v\"(a));\n#endif\nreturn a; }";
#define LW_VNNI_DOT(name, ...)                                                              \
  constexpr lw::instruction MM(name) {                                                      \
    __VA_ARGS__, {                                                                          \
      "avx512vnni avx512vl", 0.5, LW_TEXT(MM(name)({0}, {1}, TAGGED(lw_in_register)({2}))), \
          TAGGED(in_register)                                                               \
    }                                                                                       \
  }
LW_VNNI_DOT(dpbusd_epi32, add_dot_fours<I32, U8, I8>);
LW_VNNI_DOT(dpwssd_epi32, add_dot_pairs<I32, I16>);
#endif

#ifdef LW_EXTRA_bf16
#define BF16 PICK(bf16x8, bf16x16, bf16x32)
#define PBH PICK(__m128bh, __m256bh, __m512bh)
#define LW_BF16_AS(name, form, ...)                          \
  constexpr lw::instruction MM(name) {                       \
    __VA_ARGS__, { "avx512bf16 avx512vl", 1, LW_TEXT(form) } \
  }
LW_BF16_AS(dpbf16_ps, MM(dpbf16_ps)({0}, (PBH){1}, (PBH){2}), add_dot_pairs_flushing<F32, BF16>);
LW_BF16_AS(cvtne2ps_pbh, (PI)MM(cvtne2ps_pbh)({0}, {1}), narrow_two_flushing<BF16, F32>);
#if LW_BITS > 128
LW_BF16_AS(cvtneps_pbh, (LW_HALF(__m128i, __m256i))MM(cvtneps_pbh)({0}),
           narrow_flushing<BF16_BY32, F32>);
#endif
#endif
