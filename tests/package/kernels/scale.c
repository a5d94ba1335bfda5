#include "scale.h"

#include <bias.h>
#include <loopwright.h>

void scale(int n, const float* x, float* y) {
  LW_DISJOINT(x, y);
  for (int i = 0; i < n; ++i) y[i] = SIGN * GAIN * x[i] + BIAS;
}
