// roofs BYTES: prints the seconds for one float operation at the peak, and for reading the bytes.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif
typedef float Vector __attribute__((vector_size(VECTOR_BYTES)));

// Keeps a value from being predicted, merged with another or dropped.
#if defined(__x86_64__)
#define HIDE(value) __asm__ volatile("" : "+x"(value) : : "memory")
#elif defined(__aarch64__)
#define HIDE(value) __asm__ volatile("" : "+w"(value) : : "memory")
#else
#error "the roofline is measured only on x86-64 and AArch64"
#endif

// Twelve chains hide a latency of six on two pipes, or of three on four.
enum { kChains = 12, kSteps = 1 << 16 };

static void multiply_and_add(void) {
  Vector factor = {0};
  HIDE(factor);
#define EACH(DO) DO(a) DO(b) DO(c) DO(d) DO(e) DO(f) DO(g) DO(h) DO(i) DO(j) DO(k) DO(l)
#define DECLARE(sum) Vector sum = {0};
#define STEP(sum)      \
  sum += factor * sum; \
  HIDE(sum);
  EACH(DECLARE)
  for (int step = 0; step < kSteps; ++step) {
    EACH(STEP)
  }
}

static void read_share(const Vector* data, long count, long passes) {
  const long share = count / omp_get_num_threads();
  const Vector* first = data + share * omp_get_thread_num();
  for (long pass = 0; pass < passes; ++pass) {
#pragma GCC unroll 8
    for (long v = 0; v < share; ++v) {
      Vector value = first[v];
      HIDE(value);
    }
  }
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const long count = atol(argv[1]) / VECTOR_BYTES + 1;
  const long passes = 1 + (1 << 16) / count;
  Vector* data = aligned_alloc(VECTOR_BYTES, count * VECTOR_BYTES);
  if (!data) return 1;
  memset(data, 1, count * VECTOR_BYTES);
  double arithmetic = 1e30, reading = 1e30;
  const double end = omp_get_wtime() + 0.2;
  for (int round = 0; round < 3 || omp_get_wtime() < end; ++round) {
    const double start = omp_get_wtime();
#pragma omp parallel
    multiply_and_add();
    const double middle = omp_get_wtime();
#pragma omp parallel
    read_share(data, count, passes);
    const double stop = omp_get_wtime();
    if (middle - start < arithmetic) arithmetic = middle - start;
    if (stop - middle < reading) reading = stop - middle;
  }
  const double operations = 2.0 * kChains * kSteps * (VECTOR_BYTES / 4) * omp_get_max_threads();
  printf("%g %g\n", arithmetic / operations, reading / passes);
  return 0;
}
