// Prints the largest error of each version of each function, over every STRIDE-th float.
// versions.h, which elementary_test.py writes, declares them and lists them in `kFunctions`.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kChunk = 1024, kMostVersions = 4 };

typedef struct {
  const char* name;
  double (*exact)(double);
  void (*versions[kMostVersions])(int, const float*, float*);
} Function;

// These keep clear of the C library's slow reports of errors. No float tells the difference.
static double exact_exp(double x) { return exp(x > 200 ? 200 : x < -200 ? -200 : x); }
static double exact_log(double x) { return x < 0 ? NAN : log(x); }
static double exact_tanh(double x) { return tanh(x); }
static double exact_rsqrt(double x) { return x < 0 ? NAN : 1 / sqrt(x); }

#include "versions.h"

static uint32_t bits_of(float x) {
  uint32_t bits;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

static float float_of(uint32_t bits) {
  float x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

// In units in the last place. Zeros, infinities and NaN must be met exactly.
static inline float error_of(float actual, double exact) {
  const float rounded = (float)exact;
  const uint32_t exponent = bits_of(rounded) >> 23 & 0xFF;
  // Rounding may have reached the next power of two.
  const uint32_t binade = exponent - (fabs(exact) < float_of(exponent << 23));
  const uint64_t scale_bits = (uint64_t)(1023 + 150 - (binade < 1 ? 1 : binade)) << 52;
  double scale;
  memcpy(&scale, &scale_bits, sizeof scale);
  const float distance = (float)(fabs(actual - exact) * scale);
  const int is_special = (exponent == 0xFF) | (exact == 0) | (actual != actual);
  const int is_met =
      (bits_of(actual) == bits_of(rounded)) | ((actual != actual) & (exact != exact));
  return is_special ? (is_met ? 0 : INFINITY) : distance;
}

static void measure(const Function* function, const float* x, uint32_t* worst) {
  double exact[kChunk];
  float y[kChunk];
  for (int i = 0; i < kChunk; ++i) exact[i] = function->exact(x[i]);
  for (int v = 0; v < kMostVersions && function->versions[v]; ++v) {
    function->versions[v](kChunk, x, y);
    // Positive floats are ordered as their bits are, and that maximum vectorizes.
    uint32_t most = worst[v];
    for (int i = 0; i < kChunk; ++i) {
      const uint32_t error = bits_of(error_of(y[i], exact[i]));
      most = error > most ? error : most;
    }
    worst[v] = most;
  }
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const uint64_t stride = strtoull(argv[1], NULL, 10);
  for (size_t f = 0; f < sizeof kFunctions / sizeof *kFunctions; ++f) {
    uint32_t worst[kMostVersions] = {0};
    float x[kChunk];
    // Each power of two and its neighbours, which covers zeros and infinities whatever the stride.
    for (uint32_t step = -1U; step != 2; ++step) {
      for (uint32_t i = 0; i < kChunk; ++i) x[i] = float_of((i << 23) + step);
      measure(&kFunctions[f], x, worst);
    }
    for (uint64_t first = 0; first >> 32 == 0; first += kChunk * stride) {
      for (uint32_t i = 0; i < kChunk; ++i) x[i] = float_of((uint32_t)first + i * (uint32_t)stride);
      measure(&kFunctions[f], x, worst);
    }
    printf("%s", kFunctions[f].name);
    for (int v = 0; v < kMostVersions && kFunctions[f].versions[v]; ++v)
      printf(" %f", float_of(worst[v]));
    printf("\n");
  }
  return 0;
}
