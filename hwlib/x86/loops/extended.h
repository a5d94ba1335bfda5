// Narrow integers without mask registers, at 128 or 256 bits. Beside wider values, each sits in a
// wider lane, extended by its sign. It follows lane_masks.h and words.h.

#define FIRST_BYTES TAGGED(lw_first_bytes)
LW_HELPER(
    FIRST_BYTES, "", PI FIRST_BYTES(int count) {
      const PI places = PICK(_mm_set_epi64x(0x0F0E0D0C0B0A0908, 0x0706050403020100),
                             _mm256_setr_epi64x(0x0706050403020100, 0x0F0E0D0C0B0A0908,
                                                0x1716151413121110, 0x1F1E1D1C1B1A1918), );
      return MM(cmpgt_epi8)(MM(set1_epi8)((char)count), places);
    });

#define LW_SHORT_ROWS(V, size)                                                              \
  LW_ON(keep_first, V, 2, MM(blendv_epi8)({1}, {0}, FIRST_BYTES(size * {2})), FIRST_BYTES); \
  LW_ON(load_first, V, 20, LOAD_BYTES({0}, size* {1}), LOAD_BYTES);                         \
  LW_ON(store_first, V, 20, STORE_LANES({0}, {1}, size, size, {2}), STORE_LANES)
LW_SHORT_ROWS(I16, 2);
LW_SHORT_ROWS(U16, 2);
LW_SHORT_ROWS(I8, 1);
LW_SHORT_ROWS(U8, 1);

#define LW_PACKING(name, masked, pack)                    \
  LW_HELPER(                                              \
      TAGGED(name), "", __m128i TAGGED(name)(PI a) {      \
        const PI low = masked;                            \
        return pack(LOWER(low), PICK(low, UPPER(low), )); \
      })
LW_PACKING(lw_pack_32_to_16, AND(a, MM(set1_epi32)(0xFFFF)), _mm_packus_epi32);
LW_PACKING(lw_pack_32_to_8, MM(shuffle_epi8)(a, MM(set1_epi32)(0x0C080400)), _mm_unpacklo_epi32);
LW_PACKING(lw_pack_16_to_8, AND(a, MM(set1_epi16)(0xFF)), _mm_packus_epi16);

#define STORE_4(p, a) _mm_storeu_si32(p, a)
#define STORE_8(p, a) _mm_storel_epi64((__m128i*)(p), a)
#define STORE_16(p, a) _mm_storeu_si128((__m128i*)(p), a)

/// A whole row is `few` bytes of memory at 128 bits, and `many` at 256.
#define LW_EXTENDED(V, size, width, few, many, extend, pack, broadcast_form)                   \
  LW_ON(load, V, 1, MM(extend)(PICK(LOAD_##few, LOAD_##many, )({0})));                         \
  LW_ON(store, V, 2, PICK(STORE_##few, STORE_##many, )({0}, TAGGED(pack)({1})), TAGGED(pack)); \
  LW_ON(load_first, V, 20, MM(extend)(LOWER(LOAD_BYTES({0}, size * {1}))), LOAD_BYTES);        \
  LW_ON(store_first, V, 20, STORE_LANES({0}, {1}, size, width, {2}), STORE_LANES);             \
  LW_ON(broadcast, V, 0.5, broadcast_form);                                                    \
  LW_ON(copy, V, 0, {0})
#define LW_EXTENDS(V, W, narrowed) \
  LW_ON2(convert, W, V, 0, {0});   \
  LW_ON2(convert, V, W, 1, narrowed)

#define LW_SIGN_EXTENDED(a, lane, spare) MM(srai_epi##lane)(MM(slli_epi##lane)(a, spare), spare)
#define LW_LOW_i16(a) LW_SIGN_EXTENDED(a, 32, 16)
#define LW_LOW_u16(a) AND(a, MM(set1_epi32)(0xFFFF))
#define LW_LOW_i8(a) LW_SIGN_EXTENDED(a, 32, 24)
#define LW_LOW_u8(a) AND(a, MM(set1_epi32)(0xFF))

#define LW_BY32(V, type, size, few, many, pack)                                       \
  LW_EXTENDED(V, size, 4, few, many, cvtep##type##_epi32, pack, MM(set1_epi32)({0})); \
  LW_EXTENDS(V, I32, LW_LOW_##type({0}));                                             \
  LW_EXTENDS(V, U32, LW_LOW_##type({0}));                                             \
  LW_TRUNCATES(V, LW_LOW_##type(MM(cvttps_epi32)({0})));                              \
  LW_ON2(convert, F32, V, 0.5, MM(cvtepi32_ps)({0}));                                 \
  LW_ON(minimum, V, 0.5, MM(min_epi32)({0}, {1}));                                    \
  LW_ON(maximum, V, 0.5, MM(max_epi32)({0}, {1}));                                    \
  LW_BLENDS(V, BOOL_BY32, 32);                                                        \
  LW_ON2(store_first_where, V, BOOL_BY32, 20, STORE_CHOSEN({0}, {3}, size, {1}, {2}), STORE_CHOSEN)
LW_BY32(I16_BY32, i16, 2, 8, 16, lw_pack_32_to_16);
LW_BY32(U16_BY32, u16, 2, 8, 16, lw_pack_32_to_16);
LW_BY32(I8_BY32, i8, 1, 4, 8, lw_pack_32_to_8);
LW_BY32(U8_BY32, u8, 1, 4, 8, lw_pack_32_to_8);

#define LW_BY16(V, type, narrowed)                                                               \
  LW_EXTENDED(V, 1, 2, 8, 16, cvtep##type##_epi16, lw_pack_16_to_8, MM(set1_epi16)((short){0})); \
  LW_EXTENDS(V, I16, narrowed);                                                                  \
  LW_EXTENDS(V, U16, narrowed)
LW_BY16(I8_BY16, i8, LW_SIGN_EXTENDED({0}, 16, 8));
LW_BY16(U8_BY16, u8, AND({0}, MM(set1_epi16)(0xFF)));

// Each half converts exactly, so their sum rounds once.
LW_ON2(convert, F32, U32, 3,
       MM(add_ps)(MM(mul_ps)(MM(cvtepi32_ps)(MM(srli_epi32)({0}, 16)), MM(set1_ps)(65536.0f)),
                  MM(cvtepi32_ps)(LW_LOW_u16({0}))));
