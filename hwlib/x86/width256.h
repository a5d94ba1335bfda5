// Makes the families that follow 256 bits wide. See notation.h.
#undef LW_BITS
#undef PICK
#undef MM
#undef SI
#undef TAGGED

#define LW_BITS 256
#define PICK(a, b, c) b
#define MM(name) _mm256_##name
#define SI(name) _mm256_##name##_si256
#define TAGGED(name) name
