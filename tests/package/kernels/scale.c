#include "scale.h"

#include <bias.h>
#include <loopwright.h>

#ifndef HAS_PREFIX
#error the precompiled header is missing
#endif

void scale(int n, const float* x, float* y) {
  LW_DISJOINT(x, y);
  for (int i = 0; i < n; ++i) y[i] = SIGN * GAIN * x[i] + BIAS * UNIT;
}
