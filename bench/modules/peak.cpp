// The ceiling on x86: a product's M * N * K multiply-adds, with no memory traffic.
#include <immintrin.h>
#include <omp.h>

#include <cstdint>

#include "module.h"

namespace {

#ifdef __AVX512F__
using Vector = __m512;
Vector fused(Vector a, Vector b, Vector c) { return _mm512_fmadd_ps(a, b, c); }
constexpr const char* kDescription = "independent 512-bit FMAs on registers";
#else
using Vector = __m256;
Vector fused(Vector a, Vector b, Vector c) { return _mm256_fmadd_ps(a, b, c); }
constexpr const char* kDescription = "independent 256-bit FMAs on registers";
#endif

constexpr int kLanes = sizeof(Vector) / sizeof(float);
constexpr int kChains = 12;  // Enough to hide a latency of 5 on two pipes.

void run_chains(std::int64_t steps) {
  Vector factor = {};
  asm volatile("" : "+x"(factor));
  Vector sums[kChains] = {};
  for (std::int64_t step = 0; step < steps; ++step) {
#pragma GCC unroll kChains
    for (Vector& sum : sums) {
      sum = fused(factor, factor, sum);
      asm volatile("" : "+x"(sum));  // Keeps the chains from being merged or dropped.
    }
  }
}

}  // namespace

void bench_sgemm(int M, int N, int K, const float*, const float*, float*) {
  const std::int64_t steps = std::int64_t{M} * N * K / (kLanes * kChains);
#pragma omp parallel
  run_chains(steps / omp_get_num_threads());
}

const char* bench_describe() { return kDescription; }
