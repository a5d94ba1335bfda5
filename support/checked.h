// 64-bit arithmetic that refuses to overflow.
#pragma once

#include <cstdint>

#include "support/diagnostic.h"

namespace lw {

[[noreturn]] inline void fail_on_overflow() {
  fail(Problem::Unsupported, "a constant in index arithmetic does not fit in 64 bits");
}

// The most negative value is left out too, so that every result can be negated.

inline std::int64_t checked_add(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum) || sum == INT64_MIN) fail_on_overflow();
  return sum;
}

inline std::int64_t checked_mul(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product) || product == INT64_MIN) fail_on_overflow();
  return product;
}

/// The quotient rounded down. `divisor` is positive.
constexpr std::int64_t floor_div(std::int64_t dividend, std::int64_t divisor) {
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

}  // namespace lw
