// group: Neural networks
// sizes: 256x64 1000x80 1024x64 2048x128
// peers: openblas
#include <climits>
#include <stdexcept>

#include "bench/harness/problem.h"

#if PEER_OPENBLAS
#include "bench/harness/float_gemm.h"
#endif

void attention(int T, int D, const float* Q, const float* K, const float* V, float* O);

void bench::define(Problem& p) {
  const int T = p.size(0), D = p.size(1);
  const std::size_t count = std::size_t(T) * D;
  if (count > INT_MAX) throw std::invalid_argument("the size overflows int subscripts");
  [[maybe_unused]] const float* Q = p.input<float>(count, -2, 2);
  [[maybe_unused]] const float* K = p.input<float>(count, -2, 2);
  [[maybe_unused]] const float* V = p.input<float>(count, -1, 1);
  [[maybe_unused]] float* O = p.output<float>(count, {.ours = 1e-5});
  // The two products, over the triangle that the mask leaves.
  p.operations = 2.0 * D * T * (T + 1.0);
#if PEER_OPENBLAS
  time_float_gemm_of_as_many_operations(p);
#else
  p.run = [=] { attention(T, D, Q, K, V, O); };
#endif
}
