#include <stdio.h>

#include "kernels/scale.h"

int main(void) {
  float x[100], y[100], sum = 0;
  for (int i = 0; i < 100; ++i) x[i] = i;
  scale(100, x, y);
  for (int i = 0; i < 100; ++i) sum += y[i];
  printf("%g\n", sum);
}
