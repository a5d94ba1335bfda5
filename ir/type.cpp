#include "ir/type.h"

#include <array>

namespace lw::ir {

int bytes(Type type) {
  switch (type) {
    case Type::Bool:
    case Type::I8:
    case Type::U8: return 1;
    case Type::I16:
    case Type::U16:
    case Type::F16:
    case Type::BF16: return 2;
    case Type::I32:
    case Type::U32:
    case Type::F32: return 4;
    case Type::I64:
    case Type::U64:
    case Type::F64:
    case Type::Index: break;
  }
  return 8;
}

Type unsigned_twin(Type type) {
  switch (bytes(type)) {
    case 1: return Type::U8;
    case 2: return Type::U16;
    case 4: return Type::U32;
    default: return Type::U64;
  }
}

std::string_view name(Type type) {
  constexpr std::array<std::string_view, 14> kNames = {"bool", "i8",  "i16",  "i32",  "i64",
                                                       "u8",   "u16", "u32",  "u64",  "f32",
                                                       "f64",  "f16", "bf16", "index"};
  return kNames.at(static_cast<std::size_t>(type));
}

Wide lowest(Type type) { return type == Type::Bool || is_unsigned(type) ? 0 : -highest(type) - 1; }

Wide highest(Type type) {
  if (type == Type::Bool) return 1;
  return (Wide{1} << (8 * bytes(type) - (is_unsigned(type) ? 0 : 1))) - 1;
}

}  // namespace lw::ir
