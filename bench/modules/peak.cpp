// The ceiling for AVX2 code: a product's M * N * K multiply-adds, with no memory traffic.
#include <immintrin.h>
#include <omp.h>

#include <cstdint>

#include "module.h"

namespace {

constexpr int kLanes = 8;
constexpr int kChains = 12;  // Enough to hide a latency of 5 on two pipes.

void run_chains(std::int64_t steps) {
  __m256 factor = _mm256_setzero_ps();
  asm volatile("" : "+x"(factor));
  __m256 sums[kChains] = {};
  for (std::int64_t step = 0; step < steps; ++step) {
#pragma GCC unroll kChains
    for (__m256& sum : sums) {
      sum = _mm256_fmadd_ps(factor, factor, sum);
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

const char* bench_describe() { return "independent 256-bit FMAs on registers"; }
