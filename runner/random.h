#pragma once

#include <cstdint>
#include <vector>

namespace lw::runner {

/// SplitMix64's finalizer: every input bit affects every output bit.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x += 0x9E3779B97F4A7C15;
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

/// The same sequence on every run and with every standard library.
class Random {
 public:
  std::uint64_t next() { return scramble(count_++); }
  std::size_t below(std::size_t end) { return next() % end; }
  bool one_in(std::size_t chances) { return below(chances) == 0; }
  template <class T>
  T pick(const std::vector<T>& items) {
    return items[below(items.size())];
  }

 private:
  std::uint64_t count_ = 0;
};

}  // namespace lw::runner
