// Floating-point arithmetic that knows how far fusing and regrouping could move its result.
//
// A sum of products that takes n roundings of unit u is within n u m of its exact value in any
// order, where m is the same sum over absolute values. Other functions pass an error on by their
// slope.
#pragma once

#include "ir/expr.h"

namespace lw::runner {

struct Tracked {
  long double precise = 0;  ///< The higher-precision run.
  double rounded = 0;       ///< What the original computes.
  double magnitude = 0;     ///< m above.
  float roundings = 0;      ///< n u above; zero if every permitted order gives `rounded`.
  bool is_whole = false;    ///< Made from whole numbers, infinities and NaN with no rounding.

  /// A value that both versions have to the bit.
  static Tracked given(double value);
  /// The most by which a permitted evaluation may miss `precise`: 2 n u m, doubled to cover the
  /// terms of higher order. Infinite where nothing can be said.
  double bound() const;
};

/// `Cast` converts from the other floating-point type. Unused operands are ignored.
Tracked tracked_operation(ir::OpKind kind, ir::Type type, const Tracked& a, const Tracked& b,
                          const Tracked& c);

/// A factor after a matrix unit may have cut it by up to `unit` of its size.
Tracked shortened(Tracked factor, float unit);

/// Whether every permitted evaluation orders the two alike.
bool is_clear_cut(const Tracked& a, const Tracked& b);

}  // namespace lw::runner
