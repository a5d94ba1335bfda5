#include "frontend/pointer_relations.h"

#include "frontend/globals.h"
#include "frontend/objects.h"
#include "frontend/places.h"
#include "frontend/progression.h"
#include "frontend/variables.h"
#include "ir/simplify.h"

namespace lw::frontend {
namespace {

/// Null unless it was made from a parameter that points to numbers.
const Object* plain_parameter(const Reading& reading, const Pointer& pointer) {
  const ir::Sym& array = pointer.target.buffer;
  const Object* object = object_of(reading, array);
  const bool is_plain = object != nullptr && object->is_pointee && object->holds_numbers() &&
                        array->written_rank == 1 && pointer.target.index.size() == 1 &&
                        llvm::is_contained(reading.parameters, array);
  return is_plain ? object : nullptr;
}

/// `a - b` on entry, as an index. It is computed from their addresses, which are multiples of an
/// element's size, so it is defined even if they lie in different arrays.
ir::Expr distance(Reading& reading, const Object& a, const Object& b, const clang::Expr* use) {
  const auto place = [&](const Object& object) {
    return llvm::find(reading.parameters, symbol_of(reading, object));
  };
  if (place(a) < place(b)) return 0 - distance(reading, b, a, use);
  Object both = a;
  both.key += " from " + b.key;
  const Spelling spelling{{fmt::format("(((long long){} - (long long){}) / {})", a.access.text,
                                       b.access.text, ir::bytes(a.symbol.type))},
                          {fmt::format("({} - {})", a.symbol.name, b.symbol.name)}};
  return index_of(derived_value(reading, both, ir::Type::I64, spelling, use));
}

}  // namespace

ir::Expr relate_pointers(Reading& reading, const clang::BinaryOperator* binary, ir::OpKind kind) {
  const Pointer a = read_pointer(reading, binary->getLHS());
  const Pointer b = read_pointer(reading, binary->getRHS());
  ir::Expr right = position_of(b);
  if (!have_one_base(a, b)) {
    const Object* x = plain_parameter(reading, a);
    const Object* y = plain_parameter(reading, b);
    if (x == nullptr || y == nullptr || x->symbol.type != y->symbol.type) {
      reading.parsed.refuse(
          binary, "a comparison or a difference of pointers into different arrays or rows");
    }
    right = right + distance(reading, *y, *x, binary);
  }
  const ir::Expr related = ir::simplify(ir::op(kind, {position_of(a), right}));
  return kind == ir::OpKind::Sub ? ir::simplify(ir::narrow(ir::Type::I64, related)) : related;
}

}  // namespace lw::frontend
