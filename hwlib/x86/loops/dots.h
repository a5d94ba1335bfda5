// What dot products of narrow integers need at this width, beyond the intrinsics as they are.

#define LW_GROUP_LOAD(V, group)                                   \
  LW_DECLARE(LW_NAME(load_group, V), (load_group<V, group>), 0.5, \
             MM(set1_epi32)(lw_load_word({0})), load_word)
LW_GROUP_LOAD(U8, 4);
LW_GROUP_LOAD(I8, 4);
LW_GROUP_LOAD(U16, 2);
LW_GROUP_LOAD(I16, 2);

LW_ON3(add_dot_saturated_pairs, I32, U8, I8, 1,
       MM(add_epi32)({0}, MM(madd_epi16)(MM(maddubs_epi16)({1}, {2}), MM(set1_epi16)(1))));

// Half the work of `mullo_epi32` on Intel's cores, once a loop has hoisted the mask of `a`.
LW_ON(short_product, I32, 0.5, MM(madd_epi16)(AND({0}, MM(set1_epi32)(0xFFFF)), {1}));
