#include <emmintrin.h>

#include <cstdint>

// A 3 x 3 binomial blur of bytes, rounded to nearest. `in` has a border of one pixel all round.
void blur(int width, int height, const std::uint8_t* __restrict in, std::uint8_t* __restrict out) {
  const int stride = width + 2;
  const __m128i zero = _mm_setzero_si128();
  const __m128i half = _mm_set1_epi16(8);
  for (int y = 0; y < height; ++y) {
    const std::uint8_t* top = in + y * stride;
    const std::uint8_t* middle = top + stride;
    const std::uint8_t* bottom = middle + stride;
    std::uint8_t* result = out + y * width;
    int x = 0;
    for (; x + 16 <= width; x += 16) {
      __m128i low[3], high[3];
      for (int dx = 0; dx < 3; ++dx) {
        const __m128i t = _mm_loadu_si128(reinterpret_cast<const __m128i*>(top + x + dx));
        const __m128i m = _mm_loadu_si128(reinterpret_cast<const __m128i*>(middle + x + dx));
        const __m128i b = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bottom + x + dx));
        low[dx] = _mm_add_epi16(_mm_add_epi16(_mm_unpacklo_epi8(t, zero), _mm_unpacklo_epi8(b, zero)),
                                _mm_slli_epi16(_mm_unpacklo_epi8(m, zero), 1));
        high[dx] = _mm_add_epi16(_mm_add_epi16(_mm_unpackhi_epi8(t, zero), _mm_unpackhi_epi8(b, zero)),
                                 _mm_slli_epi16(_mm_unpackhi_epi8(m, zero), 1));
      }
      __m128i first = _mm_add_epi16(_mm_add_epi16(low[0], low[2]), _mm_slli_epi16(low[1], 1));
      __m128i second = _mm_add_epi16(_mm_add_epi16(high[0], high[2]), _mm_slli_epi16(high[1], 1));
      first = _mm_srli_epi16(_mm_add_epi16(first, half), 4);
      second = _mm_srli_epi16(_mm_add_epi16(second, half), 4);
      _mm_storeu_si128(reinterpret_cast<__m128i*>(result + x), _mm_packus_epi16(first, second));
    }
    for (; x < width; ++x) {
      const int sum = top[x] + 2 * top[x + 1] + top[x + 2] +
                      2 * (middle[x] + 2 * middle[x + 1] + middle[x + 2]) +
                      bottom[x] + 2 * bottom[x + 1] + bottom[x + 2];
      result[x] = static_cast<std::uint8_t>((sum + 8) / 16);
    }
  }
}
