// Values of each type that are likely to show a wrong description. All are given as bits.
#pragma once

#include <cstdint>

#include "ir/type.h"
#include "runner/random.h"

namespace lw::runner::hwcheck {

inline constexpr std::size_t kEdgeCount = 16;

/// Zeros, ones, extremes, and for floats infinities, NaN, denormals and ties. `number` wraps.
std::int64_t edge(ir::Type type, std::size_t number);

/// From the widest range to the narrowest. NaNs are quiet.
enum class Spread : std::uint8_t {
  Mixed,     ///< Edges, neighbours of powers of two, ties, and any of the others.
  Bits,      ///< Any pattern.
  Moderate,  ///< Floats up to a few hundred in size, and integers from -16 to 47.
  Whole,     ///< From -8 to 8, so that sums of products are exact.
  Count,     ///< From 0 to below the type's width in bits.
  Small,     ///< From 1 to 3.
  Binary,    ///< 0 or 1.
};

std::int64_t draw(ir::Type type, Spread spread, Random& random);

/// The spacing of a float type's values near `value`.
double ulp(ir::Type type, double value);

}  // namespace lw::runner::hwcheck
