// To be compared with `dot8` in x86.cpp.
#include <arm_neon.h>

#include <cstdint>

unsigned dot8_neon(int n, const std::int8_t* a, const std::int8_t* b) {
  int32x4_t sums = vdupq_n_s32(0);
  int i = 0;
  for (; i + 16 <= n; i += 16) {
    const int8x16_t x = vld1q_s8(a + i), y = vld1q_s8(b + i);
    sums = vpadalq_s16(sums, vmull_s8(vget_low_s8(x), vget_low_s8(y)));
    sums = vpadalq_s16(sums, vmull_s8(vget_high_s8(x), vget_high_s8(y)));
  }
  unsigned sum = vaddvq_s32(sums);
  for (; i < n; ++i) sum += a[i] * b[i];
  return sum;
}
