#include <loopwright.h>

#include <cstddef>
#include <cstdint>

// Adds to counts[v] the number of pixels whose value is v.
void histogram(std::ptrdiff_t n, const std::uint8_t* __restrict pixels,
               std::uint32_t* __restrict counts) {
  lw::shape(counts, 256);
  for (std::ptrdiff_t i = 0; i < n; ++i) counts[pixels[i]] += 1;
}
