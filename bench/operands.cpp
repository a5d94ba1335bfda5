#include "operands.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdint>
#include <random>
#include <system_error>

namespace bench {
namespace {

enum Matrix { kA, kB, kC };

// In -3..4, and with no short period that could hide a wrong subscript.
int initial_value(Matrix matrix, int index) {
  std::uint64_t hash = (3 * std::uint64_t(index) + matrix + 1) * 0x9e3779b97f4a7c15;
  hash = (hash ^ (hash >> 32)) * 0xbf58476d1ce4e5b9;
  return static_cast<int>(hash >> 61) - 3;
}

void fill(Matrix matrix, float* data, int count) {
  for (int i = 0; i < count; ++i) data[i] = static_cast<float>(initial_value(matrix, i));
}

// The matrix's initial contents times `x`, modulo 2^64.
std::vector<std::uint64_t> times(Matrix matrix, int rows, const std::vector<std::uint64_t>& x) {
  const int columns = static_cast<int>(x.size());
  std::vector<std::uint64_t> y(rows);
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) y[i] += initial_value(matrix, i * columns + j) * x[j];
  }
  return y;
}

}  // namespace

Operands::Operands(const std::vector<Shape>& shapes) {
  int largest = 0;
  for (const auto [m, n, k] : shapes) largest = std::max({largest, m * k, k * n, m * n});
  // Whole pages plus five cache lines, so that the three do not start in the same cache set.
  const std::size_t stride = (std::size_t(largest) + 1023) / 1024 * 1024 + 80;
  bytes_ = 3 * stride * sizeof(float);
  void* memory = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(), "cannot allocate the matrices");
  }
  a_ = static_cast<float*>(memory);
  b_ = a_ + stride;
  c_ = b_ + stride;
}

Operands::~Operands() { munmap(a_, bytes_); }

void Operands::reset(Shape shape) {
  fill(kA, a_, shape.m * shape.k);
  fill(kB, b_, shape.k * shape.n);
  fill(kC, c_, shape.m * shape.n);
}

bool Operands::holds_product(Shape shape) const {
  std::vector<std::uint64_t> x(shape.n);
  std::ranges::generate(x, std::mt19937_64{});
  const auto abx = times(kA, shape.m, times(kB, shape.k, x));
  const auto cx = times(kC, shape.m, x);
  for (int i = 0; i < shape.m; ++i) {
    std::uint64_t sum = 0;
    for (int j = 0; j < shape.n; ++j) {
      const float value = c_[i * shape.n + j];
      if (!(std::abs(value) < 1e9f) || value != std::trunc(value)) return false;
      sum += static_cast<int>(value) * x[j];
    }
    if (sum != cx[i] + abx[i]) return false;
  }
  return true;
}

}  // namespace bench
