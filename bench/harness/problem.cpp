#include "problem.h"

#include <algorithm>
#include <new>
#include <utility>

namespace bench {

Problem::Problem(std::string contender, int threads, std::vector<int> sizes, std::byte* arena)
    : contender_(std::move(contender)), threads_(threads), sizes_(std::move(sizes)), free_(arena) {}

int Problem::size(std::size_t index) const { return sizes_[std::min(index, sizes_.size() - 1)]; }

std::byte* Problem::allocate_shared(std::size_t bytes) {
  // Whole pages plus five cache lines, so that arrays do not start in the same cache set.
  return std::exchange(free_, free_ + (bytes + 4095) / 4096 * 4096 + 320);
}

void* Problem::allocate_private(std::size_t bytes) {
  return operator new(bytes, std::align_val_t{64});
}

}  // namespace bench
