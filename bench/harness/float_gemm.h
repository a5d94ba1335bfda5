#pragma once

#include <cblas.h>

#include <cmath>

#include "bench/harness/problem.h"

namespace bench {

// Times OpenBLAS on an M x N x K product of floats, as a yardstick for a kernel that it lacks.
inline void time_float_gemm(Problem& p, int M, int N, int K, bool is_b_transposed = false) {
  const float* A = p.scratch<float>(std::size_t(M) * K, -1, 1);
  const float* B = p.scratch<float>(std::size_t(K) * N, -1, 1);
  float* C = p.scratch<float>(std::size_t(M) * N);
  p.operations = 2.0 * M * N * K;
  p.description = std::string(openblas_get_config()) + ", kernel " + openblas_get_corename();
  p.run = [=] {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, is_b_transposed ? CblasTrans : CblasNoTrans, M, N, K,
                1, A, K, B, is_b_transposed ? K : N, 0, C, N);
  };
  p.check = [=] {
    double corner = 0;
    for (int k = 0; k < K; ++k) corner += A[k] * B[is_b_transposed ? k : std::size_t(k) * N];
    return std::abs(corner - C[0]) <= 1e-6 * K;
  };
}

// The same for the cube that has about as many operations as the kernel, a shape that suits it.
inline void time_float_gemm_of_as_many_operations(Problem& p) {
  const int side = 16 * std::max(1, int(std::lround(std::cbrt(p.operations / 2) / 16)));
  time_float_gemm(p, side, side, side);
}

}  // namespace bench
