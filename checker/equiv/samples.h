// Values to test with. They depend on a seed alone.
#pragma once

#include "checker/equiv/terms.h"

namespace lw::checker::equiv {

enum class Flavour : std::uint8_t {
  Small,     ///< Whole numbers, on which floating-point arithmetic seldom rounds.
  Natural,   ///< The same, without negative ones.
  Rough,     ///< Any integer of the range, and floats that fill their digits.
  Edges,     ///< Limits, powers of two and their neighbours; zeros, infinities and NaN.
  Extremes,  ///< Only the limits.
};

std::uint64_t scrambled(std::uint64_t seed, std::uint64_t more);

/// An integer of `range`, or the bits of a float.
Wide sample(Type type, const ir::Interval& range, Flavour flavour, std::uint64_t seed);

}  // namespace lw::checker::equiv
