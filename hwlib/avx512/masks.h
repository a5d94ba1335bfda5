// The mask registers themselves: logic, masks from lane numbers, and arrays of `bool`.
#pragma once

#undef NEEDS
#define NEEDS "avx512f avx512bw avx512dq avx512vl"

LW_HELPER(
    lw_first_bits, "",
    unsigned long long lw_first_bits(int count) { return ~0ULL >> (64 - count); });
LW_HELPER(
    lw_bits_below, "", unsigned long long lw_bits_below(long long n) {
      return n <= 0 ? 0 : n >= 64 ? ~0ULL : (1ULL << n) - 1;
    });
LW_HELPER(
    lw_bits_above, "", unsigned long long lw_bits_above(long long n) {
      return n < 0 ? ~0ULL : n >= 64 ? 0 : ~1ULL << n;
    });
LW_HELPER(
    lw_bit_at, "",
    unsigned long long lw_bit_at(long long n) { return n < 0 || n >= 64 ? 0 : 1ULL << n; });

#define FIRST(lanes, count) (__mmask##lanes) lw_first_bits(count)
#define FIRST_WHERE(lanes, mask, count) _kand_mask##lanes(mask, FIRST(lanes, count))

// What the families need.
#define FIRST32 lw_first_bits
#define FIRST64 lw_first_bits
#define LW_MASK32 PICK(__mmask8, __mmask8, __mmask16)
#define LW_MASK64 __mmask8
#define ONLY_WHERE(size, value, mask) MM(maskz_mov_epi##size)(mask, value)
#define ONLY_FIRST(size, value, count) ONLY_WHERE(size, value, (LW_MASK##size)lw_first_bits(count))
#define ONLY_FIRST_WHERE(size, value, mask, count) \
  ONLY_WHERE(size, value, (LW_MASK##size)(lw_first_bits(count) & mask))

/// `mm` begins the names of the intrinsics on registers with a byte for each lane.
#define LW_MASK(K, lanes, mm, number, Number)                                              \
  LW_REAL(_kand_mask##lanes, 1, both<K>);                                                  \
  LW_REAL(_kor_mask##lanes, 1, either<K>);                                                 \
  LW_REAL(_knot_mask##lanes, 1, opposite<K>);                                              \
  LW_REAL(_kxor_mask##lanes, 1, just_one<K>);                                              \
  LW_REAL(_kandn_mask##lanes, 1, only_second<K>);                                          \
  LW_REAL(_cvt##number##_mask##lanes, 1, mask_of_bits<K, Number>);                         \
  LW_REAL(_cvtmask##lanes##_##number, 1, bits_of_mask<K, Number>);                         \
  LW_ON(copy, K, 0, {0});                                                                  \
  LW_ON(broadcast, K, 1, (__mmask##lanes)(0 - {0}));                                       \
  LW_ON2(blend, K, K, 3,                                                                   \
         _kor_mask##lanes(_kand_mask##lanes({0}, {1}), _kandn_mask##lanes({0}, {2})));     \
  LW_ON(lanes_below, K, 2, (__mmask##lanes)lw_bits_below({0}), lw_bits_below);             \
  LW_ON(lanes_above, K, 2, (__mmask##lanes)lw_bits_above({0}), lw_bits_above);             \
  LW_ON(lanes_at, K, 2, (__mmask##lanes)lw_bit_at({0}), lw_bit_at);                        \
  LW_ON(lanes_but, K, 2, (__mmask##lanes) ~lw_bit_at({0}), lw_bit_at);                     \
  LW_ON(load, K, 1,                                                                        \
        (__mmask##lanes)mm##test_epi8_mask(mm##maskz_loadu_epi8(FIRST(lanes, lanes), {0}), \
                                           mm##set1_epi8(1)),                              \
        lw_first_bits);                                                                    \
  LW_ON(load_first, K, 2,                                                                  \
        (__mmask##lanes)mm##test_epi8_mask(mm##maskz_loadu_epi8(FIRST(lanes, {1}), {0}),   \
                                           mm##set1_epi8(1)),                              \
        lw_first_bits);                                                                    \
  LW_ON(store_first, K, 2,                                                                 \
        mm##mask_storeu_epi8({0}, FIRST(lanes, {1}), mm##maskz_set1_epi8({2}, 1)), lw_first_bits)
LW_MASK(boolx8, 8, _mm_, u32, unsigned);
LW_MASK(boolx16, 16, _mm_, u32, unsigned);
LW_MASK(boolx32, 32, _mm256_, u32, unsigned);
LW_MASK(boolx64, 64, _mm512_, u64, unsigned long long);

#undef NEEDS
#define NEEDS PICK("avx512vl", "avx512vl", "avx512f") " avx512bw avx512dq"
