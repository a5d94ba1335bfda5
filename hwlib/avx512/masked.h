// Comparisons into masks, and the moves that masks steer, for the rows of this width that have at
// least eight lanes.

#define LW_COUNTED(V, lanes, suffix)                                                          \
  LW_ON(load_first, V, 1, MM(maskz_loadu_##suffix)(FIRST(lanes, {1}), {0}), lw_first_bits);   \
  LW_ON(store_first, V, 1.5, MM(mask_storeu_##suffix)({0}, FIRST(lanes, {1}), {2}),           \
        lw_first_bits);                                                                       \
  LW_ON(keep_first, V, 1, MM(mask_mov_##suffix)({1}, FIRST(lanes, {2}), {0}), lw_first_bits); \
  LW_ON2(load_first_where, V, boolx##lanes, 2,                                                \
         MM(maskz_loadu_##suffix)(FIRST_WHERE(lanes, {1}, {2}), {0}), lw_first_bits);         \
  LW_ON2(store_first_where, V, boolx##lanes, 2,                                               \
         MM(mask_storeu_##suffix)({0}, FIRST_WHERE(lanes, {1}, {3}), {2}), lw_first_bits)

/// For the rows that the intrinsics are described on.
#define LW_STEERED(V, lanes, suffix)                                      \
  LW_COUNTED(V, lanes, suffix);                                           \
  LW_REAL(MM(maskz_loadu_##suffix), 0.5, load_or_clear<V, boolx##lanes>); \
  LW_REAL(MM(mask_storeu_##suffix), 1, store_where<V, boolx##lanes>);     \
  LW_REAL(MM(mask_blend_##suffix), 0.5, second_where<V, boolx##lanes>)
/// For other rows of the same size. A store of all lanes is one of the first.
#define LW_STEERED_ALIKE(V, lanes, suffix)                                      \
  LW_COUNTED(V, lanes, suffix);                                                 \
  LW_ON2(load_where, V, boolx##lanes, 0.5, MM(maskz_loadu_##suffix)({1}, {0})); \
  LW_ON2(blend, V, boolx##lanes, 0.5, MM(mask_blend_##suffix)({0}, {2}, {1}))

#define LW_INTEGER_ROWS(I, U, lanes, size)                                  \
  LW_STEERED(I, lanes, epi##size);                                          \
  LW_STEERED_ALIKE(U, lanes, epi##size);                                    \
  LW_ON2(convert, boolx##lanes, I, 1, MM(test_epi##size##_mask)({0}, {0})); \
  LW_ON2(convert, boolx##lanes, U, 1, MM(test_epi##size##_mask)({0}, {0}))

#define LW_INTEGER_TESTS(V, lanes, suffix)                          \
  LW_REAL(MM(cmplt_##suffix##_mask), 1, less<V, boolx##lanes>);     \
  LW_REAL(MM(cmple_##suffix##_mask), 1, at_most<V, boolx##lanes>);  \
  LW_REAL(MM(cmpgt_##suffix##_mask), 1, greater<V, boolx##lanes>);  \
  LW_REAL(MM(cmpge_##suffix##_mask), 1, at_least<V, boolx##lanes>); \
  LW_REAL(MM(cmpeq_##suffix##_mask), 1, equal<V, boolx##lanes>);    \
  LW_REAL(MM(cmpneq_##suffix##_mask), 1, unequal<V, boolx##lanes>)
/// For the sizes that C computes in.
#define LW_COMPARED_ROWS(I, U, lanes, size)                                \
  LW_INTEGER_ROWS(I, U, lanes, size);                                      \
  LW_INTEGER_TESTS(I, lanes, epi##size);                                   \
  LW_INTEGER_TESTS(U, lanes, epu##size);                                   \
  LW_ON2(convert, I, boolx##lanes, 0.5, MM(maskz_set1_epi##size)({0}, 1)); \
  LW_ON2(convert, U, boolx##lanes, 0.5, MM(maskz_set1_epi##size)({0}, 1)); \
  LW_ON2(broadcast_where, I, boolx##lanes, 2, MM(maskz_set1_epi##size)({1}, {1} ? *({0}) : 0))

#define LW_FLOAT_ROW(V, lanes, kind)                                                 \
  LW_STEERED(V, lanes, kind);                                                        \
  LW_REAL(MM(cmp_##kind##_mask), 1, mask_by_predicate<V, boolx##lanes>);             \
  LW_ON2(less, V, boolx##lanes, 1, MM(cmp_##kind##_mask)({0}, {1}, _CMP_LT_OQ));     \
  LW_ON2(at_most, V, boolx##lanes, 1, MM(cmp_##kind##_mask)({0}, {1}, _CMP_LE_OQ));  \
  LW_ON2(greater, V, boolx##lanes, 1, MM(cmp_##kind##_mask)({0}, {1}, _CMP_GT_OQ));  \
  LW_ON2(at_least, V, boolx##lanes, 1, MM(cmp_##kind##_mask)({0}, {1}, _CMP_GE_OQ)); \
  LW_ON2(equal, V, boolx##lanes, 1, MM(cmp_##kind##_mask)({0}, {1}, _CMP_EQ_OQ));    \
  LW_ON2(unequal, V, boolx##lanes, 1, MM(cmp_##kind##_mask)({0}, {1}, _CMP_NEQ_UQ)); \
  LW_ON2(broadcast_where, V, boolx##lanes, 2,                                        \
         MM(maskz_mov_##kind)({1}, MM(set1_##kind)({1} ? *({0}) : 0)))

#if LW_BITS == 512
LW_FLOAT_ROW(F32, 16, ps);
LW_FLOAT_ROW(F64, 8, pd);
LW_COMPARED_ROWS(I64, U64, 8, 64);
LW_COMPARED_ROWS(I32, U32, 16, 32);
LW_INTEGER_ROWS(I16, U16, 32, 16);
LW_INTEGER_ROWS(I8, U8, 64, 8);
LW_INTEGER_TESTS(I16, 32, epi16);
LW_INTEGER_TESTS(I8, 64, epi8);
#else
LW_MOVES(I8, MM(set1_epi8)((char){0}));
LW_MOVES(U8, MM(set1_epi8)((char){0}));
#if LW_BITS == 128
LW_INTEGER_ROWS(I8, U8, 16, 8);
#else
LW_MOVES(I16, MM(set1_epi16)((short){0}));
LW_MOVES(U16, MM(set1_epi16)((short){0}));
LW_FLOAT_ROW(F32, 8, ps);
LW_COMPARED_ROWS(I32, U32, 8, 32);
LW_INTEGER_ROWS(I16, U16, 16, 16);
LW_INTEGER_ROWS(I8, U8, 32, 8);
LW_STEERED_ALIKE(f16x16, 16, epi16);
LW_STEERED_ALIKE(bf16x16, 16, epi16);
#endif
#endif
