// What loops over 8- and 16-bit elements need at this width. It follows words.h. Narrow rows that
// wrap do so as unsigned ones.

LW_MOVES(I16, MM(set1_epi16)((short){0}));
LW_MOVES(U16, MM(set1_epi16)((short){0}));
LW_MOVES(I8, MM(set1_epi8)((char){0}));
LW_MOVES(U8, MM(set1_epi8)((char){0}));
LW_SAME_BITS(I16, U16);
LW_SAME_BITS(I8, U8);

LW_WRAPPING(U16, 16);
LW_WRAPPING(U8, 8);
LW_ON(wrapping_multiply, U16, 0.5, MM(mullo_epi16)({0}, {1}));
LW_ON(shift_left, U16, 0.5, MM(slli_epi16)({0}, {1}));
LW_ON(shift_right, U16, 0.5, MM(srli_epi16)({0}, {1}));
LW_ON(shift_right, I16, 0.5, MM(srai_epi16)({0}, {1}));

LW_HELPER(
    TAGGED(lw_divide_epu16),
    "/* Granlund and Montgomery's division by multiplication, for 1 <= d <= 32767. */\n",
    PI TAGGED(lw_divide_epu16)(PI a, int d) {
      if (d == 1) return a;
      const int bits = 32 - __builtin_clz((unsigned)d - 1);
      const unsigned rounded_up = ((1u << (bits + 15)) - 1) / (unsigned)d + 1;
      if (rounded_up * (unsigned)d - (1u << (bits + 15)) <= 1u << (bits - 1))
        return MM(srli_epi16)(MM(mulhi_epu16)(a, MM(set1_epi16)((short)rounded_up)), bits - 1);
      const int factor = (int)((((1u << bits) - (unsigned)d) << 16) / (unsigned)d + 1);
      const PI high = MM(mulhi_epu16)(a, MM(set1_epi16)((short)factor));
      const PI half = MM(srli_epi16)(MM(sub_epi16)(a, high), 1);
      return MM(srli_epi16)(MM(add_epi16)(high, half), bits - 1);
    });
LW_ON(divide_by, U16, 2, TAGGED(lw_divide_epu16)({0}, {1}), TAGGED(lw_divide_epu16));

#include "dots.h"
