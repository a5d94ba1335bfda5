#include "emulator/products.h"

#include <array>
#include <bit>
#include <cmath>

namespace lw::emulator {
namespace {

float half_value(std::uint32_t bits) {
  const std::uint32_t sign = (bits & 0x8000) << 16;
  const std::uint32_t rest = (bits & 0x7FFF) << 13;
  if ((bits & 0x7C00) == 0x7C00) return std::bit_cast<float>(sign | 0x7F800000 | rest);
  // Subnormal floats are slow to multiply.
  const float size = (bits & 0x7C00) == 0 ? static_cast<float>(bits & 0x3FF) * 0x1p-24F
                                          : std::bit_cast<float>(rest + (112U << 23));
  return std::bit_cast<float>(sign | std::bit_cast<std::uint32_t>(size));
}

float cut_to_float(double value) {
  const auto near = static_cast<float>(value);
  const bool is_beyond = std::abs(near) > std::abs(value) && !std::isinf(near);
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(near) - (is_beyond ? 1 : 0));
}

}  // namespace

std::optional<Format> format_named(std::string_view name) {
  constexpr std::array<std::string_view, 7> kNames = {"f16", "bf16", "tf32", "f32",
                                                      "s8",  "u8",   "s32"};
  for (std::size_t n = 0; n < kNames.size(); ++n) {
    if (kNames[n] == name) return static_cast<Format>(n);
  }
  return std::nullopt;
}

unsigned bytes_of(Format format) {
  if (format == Format::S8 || format == Format::U8) return 1;
  return format == Format::F16 || format == Format::BF16 ? 2 : 4;
}

double decode(Format format, std::uint32_t bits) {
  switch (format) {
    case Format::F16: return half_value(bits);
    case Format::BF16: return std::bit_cast<float>(bits << 16);
    case Format::TF32: return std::bit_cast<float>(bits & ~0x1FFFU);
    case Format::F32: return std::bit_cast<float>(bits);
    case Format::S8: return static_cast<std::int8_t>(bits);
    case Format::U8: return static_cast<std::uint8_t>(bits);
    case Format::S32: break;
  }
  return static_cast<std::int32_t>(bits);
}

std::uint32_t encode(Format format, double value) {
  if (format >= Format::S8) return static_cast<std::uint32_t>(static_cast<std::int64_t>(value));
  if (format == Format::F16) return std::bit_cast<std::uint16_t>(static_cast<_Float16>(value));
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(value));
  if (format == Format::F32) return bits;
  if (format == Format::BF16)
    return std::isnan(value) ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
  return std::isnan(value) ? 0x7FFFE000 : (bits + 0xFFF + (bits >> 13 & 1)) & ~0x1FFFU;
}

void multiply(unsigned m, unsigned n, unsigned k, const double* a, const double* b, double* c,
              bool is_integer) {
  constexpr std::size_t kWidth = 8;
  for (std::size_t row = 0; row < m; ++row) {
    for (std::size_t first = 0; first < n; first += kWidth) {
      double* target = c + row * n + first;
      double sums[kWidth];
      for (std::size_t j = 0; j < kWidth; ++j) sums[j] = target[j];
      for (std::size_t step = 0; step < k; ++step) {
        for (std::size_t j = 0; j < kWidth; ++j)
          sums[j] += a[row * k + step] * b[step * n + first + j];
      }
      for (std::size_t j = 0; j < kWidth; ++j)
        target[j] =
            is_integer ? decode(Format::S32, encode(Format::S32, sums[j])) : cut_to_float(sums[j]);
    }
  }
}

}  // namespace lw::emulator
