// Scalar types.
#pragma once

#include <cstdint>
#include <string_view>

namespace lw::ir {

/// C's arithmetic types by width, and `Index`: the unbounded integers of counters and subscripts.
/// `F16` and `BF16` are only stored and converted; arithmetic on them is done in a wider type.
enum class Type : std::uint8_t {
  Bool,
  I8,
  I16,
  I32,
  I64,
  U8,
  U16,
  U32,
  U64,
  F32,
  F64,
  F16,
  BF16,
  Index
};

constexpr bool is_float(Type type) { return type >= Type::F32 && type <= Type::BF16; }
constexpr bool is_half(Type type) { return type == Type::F16 || type == Type::BF16; }
constexpr bool is_signed(Type type) { return type >= Type::I8 && type <= Type::I64; }
constexpr bool is_unsigned(Type type) { return type >= Type::U8 && type <= Type::U64; }
/// True for `Index` too, and false for `Bool`.
constexpr bool is_integer(Type type) { return !is_float(type) && type != Type::Bool; }

/// The size in memory. An index is printed in 8 bytes.
int bytes(Type type);
/// The unsigned type as wide as the signed or unsigned `type`.
Type unsigned_twin(Type type);
/// "f32", "u8", "index" and so on.
std::string_view name(Type type);

__extension__ using Wide = __int128;

/// The range of `Bool` or of a signed or unsigned type.
Wide lowest(Type type);
Wide highest(Type type);

}  // namespace lw::ir
