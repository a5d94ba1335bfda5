// Runs the printed kernels beside their originals. Its argument says whether a GPU should be used.
#include <loopwright.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <string_view>
#include <vector>

#include "kernels.cu"

namespace original {
#define smooth smooth_as_written
#include "kernels.cpp"
#undef smooth
}  // namespace original

#define CHECK(condition) \
  ((condition) ? void() : (std::printf("main.cu:%d: %s\n", __LINE__, #condition), std::exit(1)))

namespace {

template <class T>
std::vector<T> some(int count) {
  std::vector<T> values;
  for (int i = 0; i < count; ++i) values.push_back(static_cast<T>(i * 37 % 23 - 11));
  return values;
}

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0;
}

/// Pages of which every second one has only this protection.
template <class T>
T* striped(int pages, int protection) {
  const long size = sysconf(_SC_PAGESIZE);
  char* start = static_cast<char*>(
      mmap(nullptr, pages * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  for (int page = 1; page < pages; page += 2) mprotect(start + page * size, size, protection);
  return reinterpret_cast<T*>(start);
}

void sizes(bool has_gpu) {
  for (const auto& [m, n] : {std::pair(3, 70), {0, 5}, {5, 0}, {-3, 4}, {4, -3}, {65540, 1}}) {
    const int ld = std::max(n, 0) + 1;
    std::vector<float> x = some<float>(std::max(m, 0) * ld), y = x, z = x;
    if (!x.empty()) x[0] = NAN, x[ld] = -0.0f;
    strided(m, n, ld, x.data(), y.data());
    original::strided(m, n, ld, x.data(), z.data());
    CHECK(same_bits(y, z));
    CHECK(n <= 0 || m <= 0 || strided_used_gpu() == has_gpu);
  }
  for (const int n : {-1, 0, 1, 2, 17}) {
    std::vector<long long> a = some<long long>(1600), b = a;
    triangle(n, reinterpret_cast<long long(*)[40]>(a.data()));
    original::triangle(n, reinterpret_cast<long long(*)[40]>(b.data()));
    CHECK(a == b);
  }
}

/// Touching a gap is a fault.
void gaps(bool has_gpu) {
  const int page = static_cast<int>(sysconf(_SC_PAGESIZE)) / 4;
  float* x = striped<float>(6, PROT_NONE);
  float* y = striped<float>(6, PROT_NONE);
  x[5 * page - 1] = 7;
  strided(3, page, 2 * page, x, y);
  CHECK(y[5 * page - 1] == 7 && strided_used_gpu() == has_gpu);

  // The sum of two subnormal numbers must not be flushed.
  x[1] = 1e-40f;
  const int where[] = {1, -1, 5 * page - 1, 1};
  scatter(4, where, x, y);
  CHECK(y[1] == 1e-40f + 1e-40f && y[5 * page - 1] == 14 && scatter_used_gpu() == has_gpu);

  short* levels = striped<short>(3, PROT_READ);
  levels[0] = levels[4 * page] = -5;
  clip(6 * page, levels);
  CHECK(levels[0] == 0 && levels[4 * page] == 0 && clip_used_gpu() == has_gpu);
}

void overlaps(bool has_gpu) {
  std::vector<float> a = some<float>(200), b = a;
  rotate(2, a.data(), a.data());
  original::rotate(2, b.data(), b.data());
  CHECK(a == b && rotate_used_gpu() == has_gpu);
  a = b = some<float>(200);
  rotate(2, a.data(), a.data() + 3);
  original::rotate(2, b.data(), b.data() + 3);
  CHECK(a == b && !rotate_used_gpu());

  int turns[] = {0, 1, 2};
  std::vector<int> both(3);
  deal(3, turns, both.data(), both.data());
  CHECK(both == std::vector({100, 200, 100}) && deal_used_gpu() == has_gpu);
}

void held_numbers(bool has_gpu) {
  std::vector<float> y = {1, 2, 3};
  affine(3, Sign::Minus, {2, 1}, nullptr, y.data());
  CHECK(y == std::vector<float>({1, -4, -6}) && affine_used_gpu() == has_gpu);
  const float bias[] = {10, 20, 30};
  affine(3, Sign::Plus, {3, 0}, bias, y.data());
  CHECK(y == std::vector<float>({13, 8, 12}) && affine_used_gpu() == has_gpu);
}

void several_launches(bool has_gpu) {
  _Float16 x[150];
  for (int i = 0; i < 150; ++i) x[i] = static_cast<_Float16>(i * 37 % 23 - 11);
  double largest = -20;
  double expected = -20;
  CHECK(stats::above(150, x, x[3], largest) == original::stats::above(150, x, x[3], expected));
  CHECK(largest == expected && stats::above_used_gpu() == has_gpu);

  _Float16 totals[2][3] = {};
  unsigned long long bits[2] = {};
  tally(150, x, totals[0], bits);
  original::tally(150, x, totals[1], bits + 1);
  CHECK(std::memcmp(totals[0], totals[1], 6) == 0 && bits[0] == bits[1]);
  CHECK(tally_used_gpu() == has_gpu);

  for (const int n : {2, 3, 131}) {
    std::vector<float> a = some<float>(n), b = a;
    smooth(3, n, a.data());
    original::smooth_as_written(3, n, b.data());
    CHECK(same_bits(a, b) && (n < 3 || smooth_used_gpu() == has_gpu));
  }

  const std::vector<int> from = some<int>(512);
  std::vector<int> a(512), b(512);
  flip(2, from.data(), a.data());
  original::flip(2, from.data(), b.data());
  CHECK(a == b && flip_used_gpu() == has_gpu);
}

void device_entries() {
  std::vector<float> a = some<float>(200), b = a;
  float* on_device = nullptr;
  CHECK(cudaMalloc(&on_device, 800) == cudaSuccess);
  cudaMemcpy(on_device, a.data(), 800, cudaMemcpyHostToDevice);
  CHECK(rotate_device(2, on_device, on_device + 3, nullptr) == cudaErrorInvalidValue);
  CHECK(rotate_device(0, nullptr, nullptr, nullptr) == cudaSuccess);
  CHECK(rotate_device(2, on_device, on_device, nullptr) == cudaSuccess);
  CHECK(smooth_device(2, 200, on_device, nullptr) == cudaSuccess);
  cudaMemcpy(a.data(), on_device, 800, cudaMemcpyDeviceToHost);
  cudaFree(on_device);
  original::rotate(2, b.data(), b.data());
  original::smooth_as_written(2, 200, b.data());
  CHECK(same_bits(a, b));
}

}  // namespace

int main(int, char** arguments) {
  const std::string_view mode = arguments[1];
  if (mode == "starved") {
    // There is room for the array, but none for the scratch.
    std::vector<float> a = some<float>(9), b = a;
    smooth(3, 9, a.data());
    original::smooth_as_written(3, 9, b.data());
    CHECK(same_bits(a, b) && !smooth_used_gpu() && cudaGetLastError() == cudaSuccess);
    return 0;
  }
  for (const auto test : {sizes, gaps, overlaps, held_numbers, several_launches}) test(mode == "gpu");
  if (mode == "gpu") device_entries();
}
