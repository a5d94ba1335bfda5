// Two kernels with one signature, and the inputs on which they are compared.
#pragma once

#include "checker/equiv/terms.h"

namespace lw::checker::equiv {

/// No parameter of 64 bits with which a bound or a subscript grows is taken to be larger.
inline constexpr int kSizeBits = 48;

enum class Use : std::uint8_t {
  Array,
  Size,    ///< It bounds a loop or shifts a subscript.
  Stride,  ///< It only scales subscripts, and in a written array it scales what varies.
  Value,
};

/// For each parameter, the first one that has the same value: arrays used in place, and with them
/// their strides.
using Placement = std::vector<std::size_t>;

struct Pair {
  /// As the front end read them. Different signatures are bad input. Each gets the other's facts.
  Pair(ir::Kernel reference, ir::Kernel replacement);

  const ir::Kernel& side(std::size_t which) const { return which == 0 ? first : second; }
  std::size_t size() const { return uses.size(); }
  const ir::Symbol& parameter(std::size_t position) const { return *first.parameters[position]; }
  /// The arrays, one of them written, that nothing declared keeps apart.
  std::vector<std::pair<std::size_t, std::size_t>> overlaps() const;
  /// Whether a call could pass one array, with one stride, for both.
  bool fit_in_place(std::size_t a, std::size_t b) const;
  /// Separate arrays first, then every way to pass some of them in place.
  std::vector<Placement> placements() const;

  ir::Kernel first;
  ir::Kernel second;
  std::vector<Use> uses;
  std::vector<ir::Interval> ranges;  ///< Of each integer, or of an array's elements by their type.
  std::vector<std::size_t> limited;  ///< The sizes whose ranges `kSizeBits` has narrowed.
  std::vector<bool> is_written;
  std::vector<std::vector<std::size_t>> strides;  ///< Of each array.
};

/// Where a symbol stands among the parameters; their number if it is none of them.
std::size_t position_of(const ir::Kernel& kernel, const ir::Sym& symbol);

}  // namespace lw::checker::equiv
