// Conditions without mask registers, at 128 or 256 bits: `true` is a lane of all ones.

#define FIRST32 TAGGED(lw_first_lanes32)
#define FIRST64 TAGGED(lw_first_lanes64)
#define ONLY_WHERE(size, value, mask) AND(value, mask)
#define ONLY_FIRST(size, value, count) AND(value, FIRST##size(count))
#define ONLY_FIRST_WHERE(size, value, mask, count) AND(value, ONLY_FIRST(size, mask, count))

// Flipping the sign bits turns a signed comparison into an unsigned one.
#define BIASED32(a) XOR(a, MM(set1_epi32)(-2147483647 - 1))
#define BIASED64(a) XOR(a, SET64(-9223372036854775807 - 1))

LW_HELPER(
    FIRST32, "", PI FIRST32(int count) { return MM(cmpgt_epi32)(MM(set1_epi32)(count), LANES32); });
LW_HELPER(FIRST64, "", PI FIRST64(int count) { return MM(cmpgt_epi64)(SET64(count), LANES64); });

// Nothing masks elements of 8 or 16 bits, so a short row passes through a buffer.

#define LOAD_BYTES TAGGED(lw_load_bytes)
#define STORE_LANES TAGGED(lw_store_lanes)
#define STORE_CHOSEN TAGGED(lw_store_chosen)
#define BYTES PICK(16, 32, )
LW_HELPER(
    LOAD_BYTES, "", PI LOAD_BYTES(const void* p, int count) {
      unsigned char bytes[BYTES] = {0};
      for (int i = 0; i < count; ++i) bytes[i] = ((const unsigned char*)p)[i];
      return SI(loadu)((const PI*)bytes);
    });
LW_HELPER(
    STORE_LANES,
    "/* Stores the low `size` bytes of the first `count` lanes, which are `width` bytes wide. */\n",
    void STORE_LANES(void* p, int count, int size, int width, PI a) {
      unsigned char bytes[BYTES];
      SI(storeu)((PI*)bytes, a);
      for (int i = 0; i < count * size; ++i)
        ((unsigned char*)p)[i] = bytes[i / size * width + i % size];
    });
LW_HELPER(
    STORE_CHOSEN,
    "/* Stores the low `size` bytes of the first `count` lanes, where the mask is set. */\n",
    void STORE_CHOSEN(void* p, int count, int size, PI mask, PI a) {
      const int chosen = MM(movemask_ps)(AS_FLOATS(ps, mask));
      unsigned char bytes[BYTES];
      SI(storeu)((PI*)bytes, a);
      for (int i = 0; i < count * size; ++i) {
        if (chosen >> (i / size) & 1) ((unsigned char*)p)[i] = bytes[i / size * 4 + i % size];
      }
    });

// Masks from lane numbers.

LW_HELPER(
    TAGGED(lw_lanes_below32), "", PI TAGGED(lw_lanes_below32)(long long n) {
      const int count = n < 0 ? 0 : n > 8 ? 8 : (int)n;
      return MM(cmpgt_epi32)(MM(set1_epi32)(count), LANES32);
    });
LW_HELPER(
    TAGGED(lw_lanes_above32), "", PI TAGGED(lw_lanes_above32)(long long n) {
      const int last = n < 0 ? -1 : n > 8 ? 8 : (int)n;
      return MM(cmpgt_epi32)(LANES32, MM(set1_epi32)(last));
    });
LW_HELPER(
    TAGGED(lw_lane_at32), "", PI TAGGED(lw_lane_at32)(long long n) {
      const int lane = n < 0 || n > 8 ? 8 : (int)n;
      return MM(cmpeq_epi32)(MM(set1_epi32)(lane), LANES32);
    });
LW_ON(lanes_below, BOOL_BY32, 2, TAGGED(lw_lanes_below32)({0}), TAGGED(lw_lanes_below32));
LW_ON(lanes_above, BOOL_BY32, 2, TAGGED(lw_lanes_above32)({0}), TAGGED(lw_lanes_above32));
LW_ON(lanes_at, BOOL_BY32, 2, TAGGED(lw_lane_at32)({0}), TAGGED(lw_lane_at32));
LW_ON(lanes_but, BOOL_BY32, 2, INVERTED(TAGGED(lw_lane_at32)({0})), TAGGED(lw_lane_at32));
LW_ON(lanes_below, BOOL_BY64, 2, MM(cmpgt_epi64)(SET64({0}), LANES64));
LW_ON(lanes_above, BOOL_BY64, 2, MM(cmpgt_epi64)(LANES64, SET64({0})));
LW_ON(lanes_at, BOOL_BY64, 2, MM(cmpeq_epi64)(SET64({0}), LANES64));
LW_ON(lanes_but, BOOL_BY64, 2, INVERTED(MM(cmpeq_epi64)(SET64({0}), LANES64)));

// Logic, and arrays of `bool`.

#define LOAD_2(p) _mm_loadu_si16(p)
#define LOAD_4(p) _mm_loadu_si32(p)
#define LOAD_8(p) _mm_loadl_epi64((const __m128i*)(p))
#define LOAD_16(p) _mm_loadu_si128((const __m128i*)(p))

LW_HELPER(
    lw_store_mask, "", void lw_store_mask(void* p, int count, int bits) {
      for (int i = 0; i < count; ++i) ((unsigned char*)p)[i] = (unsigned char)(bits >> i & 1);
    });

#define LW_MASK_OF(size, bytes) MM(sub_epi##size)(SI(setzero)(), MM(cvtepu8_epi##size)(bytes))
#define LW_MASK(M, size, kind, load_bytes)                                                     \
  LW_ON(both, M, 0.33, AND({0}, {1}));                                                         \
  LW_ON(either, M, 0.33, OR({0}, {1}));                                                        \
  LW_ON(opposite, M, 0.33, INVERTED({0}));                                                     \
  LW_ON(copy, M, 0, {0});                                                                      \
  LW_ON(broadcast, M, 1, MM(set1_epi32)(-{0}));                                                \
  LW_ON2(blend, M, M, 1, MM(blendv_epi8)({2}, {1}, {0}));                                      \
  LW_ON(load, M, 1, LW_MASK_OF(size, load_bytes({0})));                                        \
  LW_ON(load_first, M, 20, LW_MASK_OF(size, LOWER(LOAD_BYTES({0}, {1}))), LOAD_BYTES);         \
  LW_ON(store_first, M, 8, lw_store_mask({0}, {1}, MM(movemask_##kind)(AS_FLOATS(kind, {2}))), \
        lw_store_mask)
LW_MASK(BOOL_BY32, 32, ps, PICK(LOAD_4, LOAD_8, ));
LW_MASK(BOOL_BY64, 64, pd, PICK(LOAD_2, LOAD_4, ));

LW_ON2(convert, I32, BOOL_BY32, 0.5, MM(srli_epi32)({0}, 31));
LW_ON2(convert, U32, BOOL_BY32, 0.5, MM(srli_epi32)({0}, 31));
#define LW_NONZERO(V) \
  LW_ON2(convert, BOOL_BY32, V, 1, INVERTED(MM(cmpeq_epi32)({0}, SI(setzero)())))
LW_NONZERO(I32);
LW_NONZERO(U32);
LW_NONZERO(U8_BY32);
LW_NONZERO(I8_BY32);

// Comparisons and blends.

#define LW_FLOAT_TEST_OF(meaning, V, M, kind, a, name, predicate, b) \
  LW_ON2(                                                            \
      meaning, V, M, 0.5,                                            \
      AS_INTEGERS(kind, PICK(_mm_cmp##name##_##kind(a, b), _mm256_cmp_##kind(a, b, predicate), )))
#define LW_FLOAT_TESTS(V, M, kind, a, b)                        \
  LW_FLOAT_TEST_OF(less, V, M, kind, a, lt, _CMP_LT_OQ, b);     \
  LW_FLOAT_TEST_OF(at_most, V, M, kind, a, le, _CMP_LE_OQ, b);  \
  LW_FLOAT_TEST_OF(greater, V, M, kind, a, gt, _CMP_GT_OQ, b);  \
  LW_FLOAT_TEST_OF(at_least, V, M, kind, a, ge, _CMP_GE_OQ, b); \
  LW_FLOAT_TEST_OF(equal, V, M, kind, a, eq, _CMP_EQ_OQ, b);    \
  LW_FLOAT_TEST_OF(unequal, V, M, kind, a, neq, _CMP_NEQ_UQ, b)
LW_FLOAT_TESTS(F32, BOOL_BY32, ps, {0}, {1});
LW_FLOAT_TESTS(F64, BOOL_BY64, pd, {0}, {1});

#define LW_INTEGER_TESTS(V, M, size, a, b)                        \
  LW_ON2(less, V, M, 0.5, MM(cmpgt_epi##size)(b, a));             \
  LW_ON2(at_most, V, M, 1, INVERTED(MM(cmpgt_epi##size)(a, b)));  \
  LW_ON2(greater, V, M, 0.5, MM(cmpgt_epi##size)(a, b));          \
  LW_ON2(at_least, V, M, 1, INVERTED(MM(cmpgt_epi##size)(b, a))); \
  LW_ON2(equal, V, M, 0.5, MM(cmpeq_epi##size)({0}, {1}));        \
  LW_ON2(unequal, V, M, 1, INVERTED(MM(cmpeq_epi##size)({0}, {1})))
LW_INTEGER_TESTS(I32, BOOL_BY32, 32, {0}, {1});
LW_INTEGER_TESTS(U32, BOOL_BY32, 32, BIASED32({0}), BIASED32({1}));
LW_INTEGER_TESTS(I64, BOOL_BY64, 64, {0}, {1});
LW_INTEGER_TESTS(U64, BOOL_BY64, 64, BIASED64({0}), BIASED64({1}));

#define LW_FLOAT_BLENDS(V, M, size, kind)                                                 \
  LW_ON2(blend, V, M, 1, MM(blendv_##kind)({2}, {1}, AS_FLOATS(kind, {0})));              \
  LW_ON(keep_first, V, 1, MM(blendv_##kind)({1}, {0}, AS_FLOATS(kind, FIRST##size({2}))), \
        FIRST##size);                                                                     \
  LW_ON2(broadcast_where, V, M, 2,                                                        \
         SI(testz)({1}, {1}) ? MM(setzero_##kind)()                                       \
                             : MM(and_##kind)(MM(set1_##kind)(*({0})), AS_FLOATS(kind, {1})))
LW_FLOAT_BLENDS(F32, BOOL_BY32, 32, ps);
LW_FLOAT_BLENDS(F64, BOOL_BY64, 64, pd);

#define LW_BLENDS(V, M, size)                             \
  LW_ON2(blend, V, M, 1, MM(blendv_epi8)({2}, {1}, {0})); \
  LW_ON(keep_first, V, 1, MM(blendv_epi8)({1}, {0}, FIRST##size({2})), FIRST##size)
LW_BLENDS(I32, BOOL_BY32, 32);
LW_BLENDS(U32, BOOL_BY32, 32);
LW_BLENDS(I64, BOOL_BY64, 64);
LW_BLENDS(U64, BOOL_BY64, 64);
LW_ON2(broadcast_where, I32, BOOL_BY32, 2,
       SI(testz)({1}, {1}) ? {1} : AND(MM(set1_epi32)(*({0})), {1}));
