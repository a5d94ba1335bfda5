// Wraps an `sgemm` with the example's signature, plain or scheduled. BENCH_FLAGS is a string.
#include "module.h"

void sgemm(int M, int N, int K, const float* A, const float* B, float* C);

void bench_sgemm(int M, int N, int K, const float* A, const float* B, float* C) {
  sgemm(M, N, K, A, B, C);
}

const char* bench_describe() {
#ifdef __clang__
  return __VERSION__ ", `" BENCH_FLAGS "`";
#else
  return "g++ " __VERSION__ ", `" BENCH_FLAGS "`";
#endif
}
