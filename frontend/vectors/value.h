// The value of a vector, as one expression for each lane. All machines here are little-endian.
#pragma once

#include <span>
#include <vector>

#include "ir/expr.h"

namespace lw::frontend {

/// Its lanes have the type that suits the value, which need not be that of the C type's elements.
struct Vector {
  std::vector<ir::Expr> lanes;
  bool is_typeless = false;  ///< Any type of lane would suit it as well, as for zeros.

  ir::Type type() const { return lanes.front().type(); }
  std::size_t bytes() const { return lanes.size() * static_cast<std::size_t>(ir::bytes(type())); }
};

/// One byte of a number, counted from the lowest.
struct Byte {
  ir::Expr whole;
  int position = 0;
};

std::vector<Byte> bytes_of(std::span<const ir::Expr> numbers);
/// The number that these bytes make.
ir::Expr assembled(std::span<const Byte> bytes, ir::Type type);
/// Whether lanes of `type` can be made without splitting or joining anything but constants.
bool are_whole_lanes(std::span<const Byte> bytes, ir::Type type);
Vector from_bytes(std::span<const Byte> bytes, ir::Type type);
/// The same bits in other lanes.
Vector viewed(const Vector& value, ir::Type type);
/// Views floats that are made from integers as those, and lanes beside zeros as wider ones.
Vector in_natural_lanes(Vector value);

ir::Type unsigned_of_size(std::size_t bytes);
bool is_constant(const ir::Expr& value);
/// Whether repeating it costs no more than keeping it in a local.
bool is_cheap(const ir::Expr& value);
/// Whether it reads memory that the caller owns.
bool reads_arrays(const ir::Expr& value);
bool has_more_nodes(const ir::Expr& value, int limit);

/// Works out an operation whose operands have been folded, as far as they are constant.
ir::Expr folded(const ir::Expr& expr);

/// An expression that is `first` if `step` is 0 and `other` if it is `distance`, and whose
/// integers are linear in it; null if there is none.
ir::Expr generalised(const ir::Expr& first, const ir::Expr& other, std::int64_t distance,
                     const ir::Expr& step);

}  // namespace lw::frontend
