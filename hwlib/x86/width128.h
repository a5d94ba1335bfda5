// Makes the families that follow 128 bits wide. See notation.h.
#undef LW_BITS
#undef PICK
#undef MM
#undef SI
#undef TAGGED

#define LW_BITS 128
#define PICK(a, b, c) a
#define MM(name) _mm_##name
#define SI(name) _mm_##name##_si128
#define TAGGED(name) name##_128
