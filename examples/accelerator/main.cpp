// Runs the scheduled kernels on the simulator, checks them against the plain ones, and prints how
// busy the array was. The script `run` renames the plain ones.
#include <cstdint>
#include <cstdio>
#include <random>
#include <vector>

#include "systolic.h"

using Matmul = void(int, int, int, const int8_t*, const int8_t*, int32_t*);
using Conv = void(int, int, int, int, int, const int8_t*, const int8_t*, int32_t*);
Matmul matmul, plain_matmul;
Conv conv, plain_conv;

namespace {

template <class T>
std::vector<T> noise(int count, unsigned seed) {
  std::minstd_rand random(seed);
  std::vector<T> values(static_cast<std::size_t>(count));
  for (T& value : values) value = static_cast<T>(static_cast<int>(random() % 256) - 128);
  return values;
}

bool report(bool is_right) {
  const systolic_counters counted = systolic_take_counters();
  const double peak = static_cast<double>(counted.cycles) * kSystolicSide * kSystolicSide;
  std::printf("%s, %lld cycles, %lld configurations, %.1f%% busy\n", is_right ? "right" : "WRONG",
              static_cast<long long>(counted.cycles),
              static_cast<long long>(counted.configurations),
              peak > 0 ? 100 * static_cast<double>(counted.products) / peak : 0);
  return is_right;
}

bool try_matmul(int m, int n, int k) {
  const auto a = noise<int8_t>(m * k, 1);
  const auto b = noise<int8_t>(k * n, 2);
  auto got = noise<int32_t>(m * n, 3);
  auto wanted = got;
  matmul(m, n, k, a.data(), b.data(), got.data());
  plain_matmul(m, n, k, a.data(), b.data(), wanted.data());
  std::printf("matmul %d x %d x %d: ", m, n, k);
  return report(got == wanted);
}

bool try_conv(int h, int w, int c, int o, int r) {
  const auto in = noise<int8_t>((h + r - 1) * (w + r - 1) * c, 1);
  const auto weights = noise<int8_t>(r * r * c * o, 2);
  auto got = noise<int32_t>(h * w * o, 3);
  auto wanted = got;
  conv(h, w, c, o, r, in.data(), weights.data(), got.data());
  plain_conv(h, w, c, o, r, in.data(), weights.data(), wanted.data());
  std::printf("conv %d x %d, %d to %d channels, %d x %d: ", h, w, c, o, r, r);
  return report(got == wanted);
}

}  // namespace

int main() {
  const bool results[] = {
      try_matmul(512, 512, 512),   try_matmul(131, 259, 77), try_matmul(1, 1, 1),
      try_matmul(17, 15, 33),      try_matmul(5, 9, 0),      try_conv(16, 64, 64, 256, 3),
      try_conv(5, 67, 19, 131, 3), try_conv(3, 1, 1, 17, 5), try_conv(2, 9, 0, 4, 1),
  };
  for (const bool is_right : results) {
    if (!is_right) return 1;
  }
}
