// The arithmetic of tensor cores.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace lw::emulator {

enum class Format : std::uint8_t { F16, BF16, TF32, F32, S8, U8, S32 };

/// `name` is as in PTX.
std::optional<Format> format_named(std::string_view name);
unsigned bytes_of(Format format);
/// Of the lowest bits. Those that tf32 lacks are ignored.
double decode(Format format, std::uint32_t bits);
/// Integers wrap, and floating-point numbers round to nearest.
std::uint32_t encode(Format format, double value);

/// `c += a b`, on row-major matrices. The PTX manual leaves order and rounding open; here each sum
/// is made in doubles and, unless it `is_integer`, cut towards zero to a float.
void multiply(unsigned m, unsigned n, unsigned k, const double* a, const double* b, double* c,
              bool is_integer);

/// Where an element of a lane's registers lies in its matrix.
struct Position {
  unsigned row;
  unsigned column;
};

/// In a left operand of 16 rows, with `packed` elements in each register. An accumulator is laid
/// out like one with 2.
inline Position left_position(unsigned lane, unsigned element, unsigned packed) {
  const unsigned number = element / packed;
  return {lane / 4 + number % 2 * 8, (number / 2 * 4 + lane % 4) * packed + element % packed};
}

/// In a right operand of 8 columns.
inline Position right_position(unsigned lane, unsigned element, unsigned packed) {
  return {(element / packed * 4 + lane % 4) * packed + element % packed, lane / 4};
}

/// Permutes the 16-byte pieces of shared memory within rows of `span` bytes; 16 leaves them.
inline std::uint64_t swizzled(std::uint64_t address, unsigned span) {
  return address ^ (address >> 3 & (span - 16));
}

}  // namespace lw::emulator
