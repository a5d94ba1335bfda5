// Makes the families that follow 512 bits wide. See notation.h.
#undef LW_BITS
#undef PICK
#undef MM
#undef SI
#undef TAGGED

#define LW_BITS 512
#define PICK(a, b, c) c
#define MM(name) _mm512_##name
#define SI(name) _mm512_##name##_si512
#define TAGGED(name) name##_512
