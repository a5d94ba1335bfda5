// group: Matrix multiply
// sizes: 32 64 97x101x103 128 256 511x513x509 1024 2048
// sizes: 8x1024x1024 32x2048x512 1024x8x1024 2048x40x512 3136x64x576 1024x1024x16
// peers: openblas
// others: openblas-avx2 blis plain polly polly-omp
#include <algorithm>
#include <climits>
#include <cmath>
#include <stdexcept>

#include "bench/harness/problem.h"

#if PEER_OPENBLAS
#include <cblas.h>
#elif PEER_BLIS
#include <blis.h>
#endif

void sgemm(int M, int N, int K, const float* A, const float* B, float* C);

namespace {

// Modulo 2^64. An element that is no whole number spoils its row.
std::vector<std::uint64_t> times(const float* matrix, int rows,
                                 const std::vector<std::uint64_t>& x) {
  std::vector<std::uint64_t> y(rows);
  for (std::uint64_t& sum : y) {
    for (const std::uint64_t factor : x) {
      const float value = *matrix++;
      const bool is_whole = std::abs(value) < 1e9f && value == float(int(value));
      sum += (is_whole ? int(value) : INT_MAX) * factor;
    }
  }
  return y;
}

// The slow contenders do the same for each row or band of rows, so a few give their rate.
int rows_to_time(const bench::Problem& p, int M, int N, int K) {
  const double row = double(N) * K;
  if (p.contender() == "plain") return std::clamp(int(1e7 / row), 1, M);
  if (p.contender() == "polly-omp" && M * row > 5e8) return std::min(M, 32 * p.threads());
  return M;
}

}  // namespace

void bench::define(Problem& p) {
  const int N = p.size(1), K = p.size(2), M = rows_to_time(p, p.size(0), N, K);
  const std::size_t rows = p.size(0), depth = K;
  if (std::max({rows * depth, depth * N, rows * N}) > INT_MAX || K > 1 << 20) {
    throw std::invalid_argument("the size overflows int subscripts or exact float sums");
  }
  float* A = p.input<float>(rows * depth, -4, 5);
  float* B = p.input<float>(depth * N, -4, 5);
  float* C = p.updated<float>(rows * N, -4, 5);
  p.operations = 2.0 * M * N * K;

  // On small whole numbers every order of summation is exact, so Freivalds' test applies.
  for (const Array& array : p.arrays()) {
    auto* data = reinterpret_cast<float*>(array.data);
    std::transform(data, data + array.count, data, [](float x) { return float(int(x)); });
  }
  std::vector<std::uint64_t> x(N);
  std::uint64_t state = 1;
  for (std::uint64_t& factor : x) factor = state = state * 0x5851f42d4c957f2d + 0x14057b7ef767814e;
  auto expected = times(C, M, x);
  const auto product = times(A, M, times(B, K, x));
  for (int i = 0; i < M; ++i) expected[i] += product[i];
  p.check = [=] { return times(C, M, x) == expected; };

#if PEER_OPENBLAS
  p.description = std::string(openblas_get_config()) + ", kernel " + openblas_get_corename();
  p.run = [=] {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, M, N, K, 1, A, K, B, N, 1, C, N);
  };
#elif PEER_BLIS
  bli_init();
  p.description = std::string("BLIS ") + bli_info_get_version_str() + ", kernel " +
                  bli_arch_string(bli_arch_query_id());
  p.run = [=] {
    float one = 1;
    bli_sgemm(BLIS_NO_TRANSPOSE, BLIS_NO_TRANSPOSE, M, N, K, &one, A, K, 1, B, N, 1, &one, C, N, 1);
  };
#else
  p.run = [=] { sgemm(M, N, K, A, B, C); };
#endif
}
