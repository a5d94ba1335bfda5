#include "frontend/places.h"

#include "frontend/expressions.h"
#include "frontend/globals.h"
#include "frontend/side_effects.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "frontend/variables.h"
#include "ir/simplify.h"

namespace lw::frontend {
namespace {

/// Refuses a variable that is used as an object or a pointer, and is neither.
[[noreturn]] void refuse_variable(const Reading& reading, const clang::Expr* use,
                                  const clang::VarDecl* variable) {
  const Parsed& parsed = reading.parsed;
  const std::string name = variable->getNameAsString();
  const Binding* binding = reading.find(variable);
  if (binding == nullptr) {
    parsed.refuse(use, variable->hasLocalStorage()
                           ? fmt::format("'{}' in its own initialiser", name)
                           : fmt::format("the global variable '{}'", name));
  }
  if (std::holds_alternative<IdleCounter>(*binding))
    demand_value(reading, variable, parsed.where(use));
  if (std::holds_alternative<Pointer>(*binding))
    parsed.refuse(use, fmt::format("the address of the pointer '{}', or a reference to it", name));
  const char* what = isa<clang::ParmVarDecl>(variable)       ? "the parameter "
                     : reading.reassigned.contains(variable) ? "the counter "
                                                             : "";
  parsed.refuse(use, fmt::format("code that changes {}'{}' or takes its address", what, name));
}

Pointer read_converted_pointer(Reading& reading, const clang::CastExpr* cast) {
  const clang::Expr* operand = cast->getSubExpr();
  if (cast->getCastKind() == clang::CK_ArrayToPointerDecay) {
    Pointer first{read_place(reading, operand)};
    first.target.index.emplace_back(0);
    return first;
  }
  const bool keeps_address = cast->getCastKind() == clang::CK_LValueToRValue ||
                             cast->getCastKind() == clang::CK_NoOp ||
                             cast->getCastKind() == clang::CK_BitCast;
  if (!keeps_address || !operand->getType()->isPointerType() ||
      !reading.parsed.ast().hasSameUnqualifiedType(operand->getType()->getPointeeType(),
                                                   cast->getType()->getPointeeType())) {
    reading.parsed.refuse(cast, describe(cast));
  }
  return read_pointer(reading, operand);
}

Pointer read_address(Reading& reading, const clang::UnaryOperator* address) {
  Pointer pointer{read_place(reading, address->getSubExpr())};
  pointer.target.may_leave_row = true;
  return pointer;
}

/// The IR takes each of C's subscripts to lie in its dimension, and a pointer may not honour that.
void oblige_to_stay_in_rows(Reading& reading, const Place& place) {
  for (std::size_t dimension = 1; dimension < place.index.size(); ++dimension) {
    const ir::Expr& subscript = place.index[dimension];
    const ir::Expr inside = ir::simplify(
        ir::all_of({subscript >= ir::Expr(0), subscript < place.buffer->shape[dimension]}));
    if (ir::constant(inside) == 1) continue;
    reading.oblige(inside,
                   fmt::format("a pointer into a row of '{}' may leave it", place.buffer->name));
  }
}

}  // namespace

Pointer moved(Pointer pointer, const ir::Expr& distance) {
  if (ir::constant(distance) == 0) return pointer;
  if (pointer.target.index.empty()) {
    const ir::Symbol& scalar = *pointer.target.buffer;
    fail(Problem::Unsupported,
         fmt::format("cannot read arithmetic on the address of '{}'", scalar.name), scalar.where);
  }
  ir::Expr& offset = pointer.target.index.back();
  offset = ir::simplify(offset + distance);
  return pointer;
}

Place read_place(Reading& reading, const clang::Expr* object) {
  object = object->IgnoreParens();
  if (const auto* cast = dyn_cast<clang::CastExpr>(object)) {
    if (cast->getCastKind() != clang::CK_NoOp) reading.parsed.refuse(cast, describe(cast));
    return read_place(reading, cast->getSubExpr());
  }
  if (const auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(object)) {
    const Pointer base = read_pointer(reading, subscript->getBase());
    return moved(base, read_index(reading, subscript->getIdx())).target;
  }
  if (is_lane(object)) {
    const auto* subscript = llvm::cast<clang::CallExpr>(object);
    Place lane = read_place(reading, subscript->getArg(0));
    lane.index.push_back(read_index(reading, subscript->getArg(1)));
    return lane;
  }
  const auto* unary = dyn_cast<clang::UnaryOperator>(object);
  if (unary != nullptr && unary->getOpcode() == clang::UO_Deref) {
    return read_pointer(reading, unary->getSubExpr()).target;
  }
  if (const auto* cleaned = dyn_cast<clang::ExprWithCleanups>(object)) {
    return read_place(reading, cleaned->getSubExpr());
  }
  if (!isa<clang::DeclRefExpr>(object) || named_variable(object) == nullptr) {
    reading.parsed.refuse(object, describe(object));
  }
  if (const auto* place = std::get_if<Place>(binding_of(reading, named_variable(object))))
    return *place;
  refuse_variable(reading, object, named_variable(object));
}

Pointer read_pointer(Reading& reading, const clang::Expr* pointer) {
  pointer = pointer->IgnoreParens();
  if (!pointer->getType()->isPointerType()) type_of(reading.parsed, pointer);
  if (const auto* cast = dyn_cast<clang::CastExpr>(pointer)) {
    return read_converted_pointer(reading, cast);
  }
  if (is_effect(pointer)) return read_effect_pointer(reading, pointer);
  if (const auto* sum = dyn_cast<clang::BinaryOperator>(pointer); sum && sum->isAdditiveOp()) {
    const bool on_left = sum->getLHS()->getType()->isPointerType();
    const Pointer base = read_pointer(reading, on_left ? sum->getLHS() : sum->getRHS());
    const ir::Expr distance = read_index(reading, on_left ? sum->getRHS() : sum->getLHS());
    return moved(base, sum->getOpcode() == clang::BO_Add ? distance : ir::Expr(0) - distance);
  }
  const auto* unary = dyn_cast<clang::UnaryOperator>(pointer);
  if (unary != nullptr && unary->getOpcode() == clang::UO_AddrOf) {
    return read_address(reading, unary);
  }
  if (const auto* cleaned = dyn_cast<clang::ExprWithCleanups>(pointer)) {
    return read_pointer(reading, cleaned->getSubExpr());
  }
  if (const auto* braces = dyn_cast<clang::InitListExpr>(pointer);
      braces != nullptr && braces->getNumInits() == 1) {
    return read_pointer(reading, braces->getInit(0));
  }
  if (!isa<clang::DeclRefExpr>(pointer) || named_variable(pointer) == nullptr) {
    reading.parsed.refuse(pointer, describe(pointer));
  }
  const clang::VarDecl* variable = named_variable(pointer);
  if (const auto* known = std::get_if<Pointer>(reading.find(variable))) return *known;
  refuse_variable(reading, pointer, variable);
}

ir::Expr read_element(Reading& reading, const clang::Expr* object) {
  Place place = read_place(reading, object);
  if (type_of(reading.parsed, object) != place.buffer->type) {
    reading.parsed.refuse(object, "an object that is used as another type");
  }
  if (place.may_leave_row) oblige_to_stay_in_rows(reading, place);
  // A declared shape has more dimensions than the pointer has subscripts.
  place.index.insert(place.index.begin(), place.buffer->rank() - place.index.size(), ir::Expr(0));
  return ir::load(place.buffer, std::move(place.index));
}

bool is_lane(const clang::Expr* expr) {
  const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(expr);
  if (call == nullptr || call->getOperator() != clang::OO_Subscript) return false;
  const std::string kind = loopwright_name(call->getArg(0)->getType()->getAsCXXRecordDecl());
  return kind == "row" || kind == "tile" || kind == "window";
}

}  // namespace lw::frontend
