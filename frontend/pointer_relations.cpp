#include "frontend/pointer_relations.h"

#include "frontend/globals.h"
#include "frontend/objects.h"
#include "frontend/places.h"
#include "frontend/progression.h"
#include "frontend/variables.h"
#include "frontend/vectors/layout.h"
#include "ir/simplify.h"

namespace lw::frontend {
namespace {

/// Null unless it was made from a parameter that points to numbers or to structs.
const Object* plain_parameter(const Reading& reading, const Pointer& pointer) {
  const ir::Sym& array = pointer.target.buffer;
  const Object* object = object_of(reading, array);
  if (object == nullptr || !object->is_pointee || pointer.target.index.size() != 1) return nullptr;
  if (object->holds_numbers()) {
    const bool is_plain = array->written_rank == 1 && llvm::is_contained(reading.parameters, array);
    return is_plain ? object : nullptr;
  }
  if (!object->type->isRecordType() || object->type->isIncompleteType() ||
      reading.parsed.ast().getTypeSize(object->type) == 0 || object->access.cells.size() != 1) {
    return nullptr;
  }
  // No store can change such a pointer.
  const Object& cell = *object_of(reading, object->access.cells.front());
  const bool is_plain = cell.type->isPointerType() && cell.access.is_in_variable &&
                        cell.access.is_sealed && cell.symbol.rank() == 0;
  return is_plain ? object : nullptr;
}

bool have_one_type(const Reading& reading, const Object& a, const Object& b) {
  return a.symbol.type == b.symbol.type &&
         (a.holds_numbers() || reading.parsed.ast().hasSameUnqualifiedType(a.type, b.type));
}

/// `a - b` on entry, as an index. It is computed from their addresses, so it is defined even if
/// they lie in different arrays. Those of numbers are multiples of an element's size.
ir::Expr distance(Reading& reading, const Object& a, const Object& b, const clang::Expr* use) {
  const auto place = [&](const Object& object) {
    const auto parameter = llvm::find(reading.parameters, symbol_of(reading, object));
    return std::pair(parameter, object.symbol.name);
  };
  if (place(a) < place(b)) return 0 - distance(reading, b, a, use);
  const std::int64_t size = reading.parsed.ast().getTypeSizeInChars(a.type).getQuantity();
  const std::string bytes =
      fmt::format("((long long){} - (long long){})", a.access.text, b.access.text);
  const std::string label = fmt::format("({} - {})", a.symbol.name, b.symbol.name);
  Object both = a;
  both.key += " from " + b.key;
  if (!a.holds_numbers()) {
    const Spelling test{{fmt::format("({} % {} == 0)", bytes, size)}, {"is_whole" + label}};
    reading.oblige(derived_value(reading, both, ir::Type::Bool, test, use),
                   "two pointers may not be a whole number of structs apart");
  }
  const Spelling spelling{{fmt::format("({} / {})", bytes, size)}, {label}};
  return index_of(derived_value(reading, both, ir::Type::I64, spelling, use));
}

}  // namespace

ir::Expr relate_pointers(Reading& reading, const clang::BinaryOperator* binary, ir::OpKind kind) {
  if (kind == ir::OpKind::Sub && leads_to_vectors(binary->getLHS()->getType()))
    reading.parsed.refuse(binary, "a difference of pointers to vectors");
  const Pointer a = read_pointer(reading, binary->getLHS());
  const Pointer b = read_pointer(reading, binary->getRHS());
  ir::Expr right = position_of(b);
  if (!have_one_base(a, b)) {
    const Object* x = plain_parameter(reading, a);
    const Object* y = plain_parameter(reading, b);
    if (x == nullptr || y == nullptr || !have_one_type(reading, *x, *y)) {
      reading.parsed.refuse(
          binary, "a comparison or a difference of pointers into different arrays or rows");
    }
    right = right + distance(reading, *y, *x, binary);
  }
  const ir::Expr related = ir::simplify(ir::op(kind, {position_of(a), right}));
  return kind == ir::OpKind::Sub ? ir::simplify(ir::narrow(ir::Type::I64, related)) : related;
}

}  // namespace lw::frontend
