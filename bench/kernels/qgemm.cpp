// group: Neural networks
// sizes: 128 256 511x513x509 1024 128x3072x768 3136x64x576 1x4096x1024 8x1024x1024
// peers: openblas
// others: plain
#include <algorithm>
#include <climits>
#include <stdexcept>

#include "bench/harness/problem.h"

#if PEER_OPENBLAS
#include "bench/harness/float_gemm.h"
#endif

void qgemm(int M, int N, int K, const std::uint8_t* A, const std::int8_t* B, std::int32_t* C);

void bench::define(Problem& p) {
  const int M = p.size(0), N = p.size(1), K = p.size(2);
  const std::size_t rows = M, depth = K;
  if (std::max({rows * depth, depth * N, rows * N}) > INT_MAX || K > 1 << 17) {
    throw std::invalid_argument("the size overflows int subscripts or sums");
  }
  [[maybe_unused]] const auto* A = p.input<std::uint8_t>(rows * depth, 0, 127);
  [[maybe_unused]] const auto* B = p.input<std::int8_t>(depth * N, -128, 127);
  [[maybe_unused]] auto* C = p.output<std::int32_t>(rows * N);
  p.operations = 2.0 * M * N * K;
  // A lane takes four products of bytes where it takes one of floats.
  p.peak_factor = 4;
#if PEER_OPENBLAS
  time_float_gemm(p, M, N, K, true);
#else
  p.run = [=] { qgemm(M, N, K, A, B, C); };
#endif
}
