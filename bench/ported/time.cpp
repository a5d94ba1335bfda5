// Checks that two builds of one example agree, then times them in turns. BLUR or GEMM chooses it.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <random>

#ifdef BLUR
using Kernel = void(int, int, const std::uint8_t*, std::uint8_t*);
#else
using Kernel = void(int, float, const float*, const float*, float*, int);
#endif
Kernel original, ported;

namespace {

#ifdef BLUR
constexpr int kWidth = 1920;
constexpr int kHeight = 64;

struct Problem {
  alignas(64) std::uint8_t input[(kWidth + 2) * (kHeight + 2)];
  alignas(64) std::uint8_t output[kWidth * kHeight];

  void run(Kernel* kernel) { kernel(kWidth, kHeight, input, output); }
};
#else
constexpr int kDepth = 256;

struct Problem {
  alignas(64) float input[(16 + 6) * kDepth];
  alignas(64) float output[6 * 16];

  void run(Kernel* kernel) { kernel(kDepth, 0.001F, input + 16 * kDepth, input, output, 16); }
};
#endif

double seconds(Problem& problem, Kernel* kernel, int calls) {
  const auto start = std::chrono::steady_clock::now();
  for (int call = 0; call < calls; ++call) problem.run(kernel);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}

}  // namespace

int main() {
  static Problem problem;
  std::mt19937 random(1);
  for (auto& element : problem.input) element = static_cast<std::uint8_t>(random());
  static Problem other = problem;
  problem.run(original);
  other.run(ported);
  if (std::memcmp(problem.output, other.output, sizeof other.output) != 0) {
    std::fputs("the results differ\n", stderr);
    return 1;
  }
  const int calls = 1 + static_cast<int>(5e-4 / seconds(problem, original, 16));
  double before = 1;
  double after = 1;
  for (int round = 0; round < 300; ++round) {
    before = std::min(before, seconds(problem, original, calls));
    after = std::min(after, seconds(problem, ported, calls));
  }
  std::printf("%g %g\n", before, after);
}
