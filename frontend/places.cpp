#include "frontend/places.h"

#include "frontend/accessors.h"
#include "frontend/constants.h"
#include "frontend/containers.h"
#include "frontend/expressions.h"
#include "frontend/getters.h"
#include "frontend/globals.h"
#include "frontend/helpers.h"
#include "frontend/members.h"
#include "frontend/records.h"
#include "frontend/side_effects.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "frontend/variables.h"
#include "frontend/vectors/storage.h"
#include "frontend/views.h"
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

bool keeps_object(const clang::CastExpr* cast) {
  return llvm::is_contained(
      {clang::CK_NoOp, clang::CK_DerivedToBase, clang::CK_UncheckedDerivedToBase},
      cast->getCastKind());
}

Pointer read_converted_pointer(Reading& reading, const clang::CastExpr* cast) {
  const clang::ASTContext& ast = reading.parsed.ast();
  const clang::Expr* operand = cast->getSubExpr();
  if (cast->getCastKind() == clang::CK_ArrayToPointerDecay) {
    // A region takes a variable-length array from outside as a pointer.
    if (const auto* known = std::get_if<Pointer>(reading.find(named_variable(operand))))
      return *known;
    Pointer first{read_place(reading, operand)};
    first.target.index.emplace_back(0);
    return first;
  }
  if (keeps_object(cast) || cast->getCastKind() == clang::CK_LValueToRValue ||
      cast->getCastKind() == clang::CK_ConstructorConversion) {
    return read_pointer(reading, operand);
  }
  if (cast->getCastKind() != clang::CK_BitCast || !operand->getType()->isPointerType())
    reading.parsed.refuse(cast, describe(cast));
  const clang::QualType from = operand->getType()->getPointeeType();
  const clang::QualType to = cast->getType()->getPointeeType();
  const Pointer pointer = read_pointer(reading, operand);
  if (ast.hasSameUnqualifiedType(from, to)) return pointer;
  // A base class need not start where the object does.
  const Object* object = object_of(reading, pointer.target.buffer);
  if (object != nullptr && !ast.hasSameUnqualifiedType(object->type, from))
    reading.parsed.refuse(cast, describe(cast));
  return viewed_as(reading, pointer, to, cast);
}

Place read_variable(Reading& reading, const clang::VarDecl* variable, const clang::Expr* use) {
  if (const auto* place = std::get_if<Place>(binding_of(reading, variable))) return *place;
  refuse_variable(reading, use, variable);
}

Place read_member(Reading& reading, const clang::MemberExpr* member) {
  const clang::Expr* base = member->getBase();
  if (const auto* field = dyn_cast<clang::FieldDecl>(member->getMemberDecl())) {
    return member_of(reading,
                     member->isArrow() ? read_target(reading, base) : read_place(reading, base),
                     field, member);
  }
  const auto* shared = dyn_cast<clang::VarDecl>(member->getMemberDecl());
  if (shared == nullptr || base->HasSideEffects(reading.parsed.ast()))
    reading.parsed.refuse(member, describe(member));
  return read_variable(reading, shared, member);
}

/// A struct that is no object yet.
Place read_temporary(Reading& reading, const clang::Expr* value) {
  const clang::Expr* source = copied_object(value);
  // A copy that is passed by value is made when the parameter is bound.
  if (source != nullptr && value->isPRValue()) return read_place(reading, source);
  if (reading.prefix == nullptr) {
    reading.parsed.refuse(value, "a temporary struct in a loop's head or under '?:', '&&' or '||'");
  }
  return declare_record(reading, nullptr, value, reading.parsed.where(value), *reading.prefix);
}

/// Whether the pointer is not null.
ir::Expr read_null_test(Reading& reading, const clang::Expr* pointer) {
  const Place target = read_pointer(reading, pointer).target;
  const Object* object = object_of(reading, target.buffer);
  if (object == nullptr || !object->is_pointee || object->inherited > 0 ||
      !object->access.holder.empty() || ir::constant(target.index.front()) != 0) {
    reading.parsed.refuse(pointer, "a test of a pointer that varies");
  }
  const char* null = reading.parsed.ast().getLangOpts().CPlusPlus ? "nullptr" : "0";
  return derived_value(reading, *object, ir::Type::Bool,
                       {{fmt::format("({} != {})", object->access.text, null)},
                        {fmt::format("bool({})", object->symbol.name)}},
                       pointer);
}

/// Null unless it compares a pointer with null.
ir::Expr read_null_comparison(Reading& reading, const clang::BinaryOperator* test) {
  if (!test->isEqualityOp() || !test->getLHS()->getType()->isPointerType()) return {};
  for (const auto& [pointer, other] :
       {std::pair(test->getLHS(), test->getRHS()), std::pair(test->getRHS(), test->getLHS())}) {
    if (other->IgnoreParenCasts()->isNullPointerConstant(reading.parsed.ast(),
                                                         clang::Expr::NPC_NeverValueDependent) !=
            clang::Expr::NPCK_NotNull &&
        !other->HasSideEffects(reading.parsed.ast())) {
      const ir::Expr is_set = read_null_test(reading, pointer);
      return test->getOpcode() == clang::BO_NE ? is_set : ir::negation(is_set);
    }
  }
  return {};
}

/// The IR takes each of C's subscripts to lie in its dimension, and a pointer may not honour that.
void oblige_to_stay_in_rows(Reading& reading, const Place& place) {
  for (std::size_t dimension = 1; dimension < place.index.size(); ++dimension) {
    if (ir::constant(place.buffer->shape[dimension]) == ir::kUnknownExtent) continue;
    const ir::Expr& subscript = place.index[dimension];
    const ir::Expr inside = ir::simplify(
        ir::all_of({subscript >= ir::Expr(0), subscript < place.buffer->shape[dimension]}));
    if (ir::constant(inside) == 1) continue;
    reading.oblige(inside,
                   fmt::format("a pointer into a row of '{}' may leave it", place.buffer->name));
  }
}

}  // namespace

Place read_place(Reading& reading, const clang::Expr* object) {
  object = object->IgnoreParens();
  if (std::optional<Place> lanes = read_vector_place(reading, object)) return *lanes;
  if (const auto* cast = dyn_cast<clang::CastExpr>(object)) {
    if (keeps_object(cast)) return read_place(reading, cast->getSubExpr());
    if (!cast->getType()->isRecordType()) reading.parsed.refuse(cast, describe(cast));
  }
  if (const auto* member = dyn_cast<clang::MemberExpr>(object)) return read_member(reading, member);
  if (const auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(object)) {
    const Pointer base = read_pointer(reading, subscript->getBase());
    const ir::Expr distance =
        in_steps_of(reading, base, object->getType(), read_index(reading, subscript->getIdx()));
    return settled(reading, moved(base, distance).target, object);
  }
  if (is_lane(object)) {
    const auto* subscript = llvm::cast<clang::CallExpr>(object);
    Place lane = read_place(reading, subscript->getArg(0));
    lane.index.push_back(read_index(reading, subscript->getArg(1)));
    return lane;
  }
  const auto* unary = dyn_cast<clang::UnaryOperator>(object);
  if (unary != nullptr && unary->getOpcode() == clang::UO_Deref) {
    return read_target(reading, unary->getSubExpr());
  }
  if (const auto* cleaned = dyn_cast<clang::ExprWithCleanups>(object)) {
    return read_place(reading, cleaned->getSubExpr());
  }
  if (isa<clang::DeclRefExpr>(object) && named_variable(object) != nullptr)
    return read_variable(reading, named_variable(object), object);
  if (const auto call = as_container_call(object))
    return read_container_place(reading, *call, object);
  if (object->isGLValue() && called_definition(reading, object) != nullptr) {
    Place place;
    expand_accessor(reading, object,
                    [&](const clang::Expr* returned) { place = read_place(reading, returned); });
    return place;
  }
  if (reading.is_kernel && object->getType()->isRecordType() &&
      (object->isPRValue() ||
       isa<clang::MaterializeTemporaryExpr, clang::CompoundLiteralExpr>(object))) {
    return read_temporary(reading, object);
  }
  reading.parsed.refuse(object, describe(object));
}

Place read_target(Reading& reading, const clang::Expr* pointer) {
  return settled(reading, read_pointer(reading, pointer).target, pointer);
}

Pointer moved(Pointer pointer, const ir::Expr& distance) {
  ir::Expr& offset = pointer.target.index.back();
  offset = ir::simplify(offset + distance);
  return pointer;
}

Pointer read_pointer(Reading& reading, const clang::Expr* pointer) {
  pointer = pointer->IgnoreParens();
  if (!is_pointer_like(pointer->getType())) type_of(reading.parsed, pointer);
  if (std::optional<Pointer> lanes = read_vector_pointer(reading, pointer)) return *lanes;
  if (const auto* cast = dyn_cast<clang::CastExpr>(pointer)) {
    return read_converted_pointer(reading, cast);
  }
  if (reading.flow.choices.contains(pointer))
    return read_pointer(reading, reading.flow.choices.at(pointer));
  if (is_effect(pointer)) return read_effect_pointer(reading, pointer);
  if (const auto* sum = dyn_cast<clang::BinaryOperator>(pointer); sum && sum->isAdditiveOp()) {
    const bool on_left = sum->getLHS()->getType()->isPointerType();
    const Pointer base = read_pointer(reading, on_left ? sum->getLHS() : sum->getRHS());
    const ir::Expr distance =
        in_steps_of(reading, base, sum->getType()->getPointeeType(),
                    read_index(reading, on_left ? sum->getRHS() : sum->getLHS()));
    return moved(base, sum->getOpcode() == clang::BO_Add ? distance : ir::Expr(0) - distance);
  }
  const auto* unary = dyn_cast<clang::UnaryOperator>(pointer);
  if (unary != nullptr && unary->getOpcode() == clang::UO_AddrOf) {
    return address_of(reading, read_place(reading, unary->getSubExpr()), unary);
  }
  if (const auto* self = dyn_cast<clang::CXXThisExpr>(pointer))
    return address_of(reading, this_object(reading, self), self);
  if (const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(pointer))
    return read_pointer(reading, temporary->getSubExpr());
  if (const auto* made = dyn_cast<clang::CXXConstructExpr>(pointer);
      made != nullptr && made->getNumArgs() == 1) {
    return read_pointer(reading, made->getArg(0));
  }
  if (const auto* cleaned = dyn_cast<clang::ExprWithCleanups>(pointer)) {
    return read_pointer(reading, cleaned->getSubExpr());
  }
  if (const auto* braces = dyn_cast<clang::InitListExpr>(pointer);
      braces != nullptr && braces->getNumInits() == 1) {
    return read_pointer(reading, braces->getInit(0));
  }
  if (isa<clang::DeclRefExpr>(pointer) && named_variable(pointer) != nullptr) {
    const Binding* binding = binding_of(reading, named_variable(pointer));
    if (const auto* known = std::get_if<Pointer>(binding)) return *known;
  }
  if (pointer->isGLValue() && pointer->getType()->isPointerType()) {
    return follow(reading, read_place(reading, pointer), {pointer->getType()->getPointeeType()},
                  pointer);
  }
  if (const auto call = as_container_call(pointer))
    return read_container_pointer(reading, *call, pointer);
  if (called_definition(reading, pointer) == nullptr)
    reading.parsed.refuse(pointer, describe(pointer));
  Pointer result;
  expand_accessor(reading, pointer,
                  [&](const clang::Expr* returned) { result = read_pointer(reading, returned); });
  result.target.may_leave_row = true;
  return result;
}

namespace {

Place read_scalar(Reading& reading, const clang::Expr* object) {
  Place place = read_place(reading, object);
  if (type_of(reading.parsed, object) != place.buffer->type) {
    reading.parsed.refuse(object, "an object that is used as another type");
  }
  return place;
}

/// Whether it is the integer `*(T*)p`, for a `void*` parameter that has no other use.
bool is_passed_by_address(const Reading& reading, const clang::Expr* object) {
  const auto* target = dyn_cast<clang::UnaryOperator>(object);
  const Variable pointer =
      target != nullptr ? named_variable(target->getSubExpr()->IgnoreParenCasts()) : nullptr;
  if (pointer == nullptr || !object->getType()->isIntegerType() ||
      !pointer->getType()->isVoidPointerType() || is_region(reading) ||
      !llvm::is_contained(reading.function.parameters(), pointer)) {
    return false;
  }
  int uses = 0;
  for_each_node(&reading.body, [&](const clang::Stmt* node, int /*depth*/) {
    uses += named_variable(dyn_cast<clang::DeclRefExpr>(node)) == pointer ? 1 : 0;
  });
  return uses == 1;
}

}  // namespace

ir::Expr load_of(Reading& reading, Place place, const clang::Expr* use) {
  if (const Object* object = object_of(reading, place.buffer)) {
    if (object->is_hidden) refuse_hidden(reading, place.buffer->name, use);
    if (object->type->isEnumeralType()) {
      reading.parsed.refuse(
          use,
          fmt::format("the enumeration '{}', which changes or is in an array", place.buffer->name));
    }
  }
  use_array(reading, place.buffer);
  if (place.may_leave_row) oblige_to_stay_in_rows(reading, place);
  // A declared shape has more dimensions than the pointer has subscripts.
  place.index.insert(place.index.begin(), place.buffer->rank() - place.index.size(), ir::Expr(0));
  return ir::load(place.buffer, std::move(place.index));
}

ir::Expr read_element(Reading& reading, const clang::Expr* object) {
  return load_of(reading, read_scalar(reading, object), object);
}

ir::Expr stored_at(Reading& reading, const Place& place, const clang::Expr* use) {
  const Object* object = object_of(reading, place.buffer);
  if (object == nullptr || place.buffer->rank() > 0 || place.buffer->role != ir::Role::Array ||
      object->is_hidden || reading.lessons.contains("changes " + object->key)) {
    return load_of(reading, place, use);
  }
  Spelling spelling = object->spelling;
  if (const auto* enumeration = dyn_cast_or_null<clang::EnumDecl>(object->type->getAsTagDecl())) {
    const clang::QualType type = enumeration->getIntegerType().getCanonicalType();
    spelling = spelling.in_code(
        fmt::format("(({})", type.getAsString(reading.parsed.ast().getPrintingPolicy())), ")");
  }
  return derived_value(reading, *object, place.buffer->type, spelling, use);
}

ir::Expr read_stored(Reading& reading, const clang::Expr* object) {
  const Place place = read_scalar(reading, object);
  const bool is_size = is_passed_by_address(reading, object);
  return stored_at(reading, is_size ? element_object(reading, place, object) : place, object);
}

ir::Expr read_path_value(Reading& reading, const clang::Expr* expr) {
  if (!reading.is_kernel) return {};
  if (expr->getType()->isPointerType()) return read_null_test(reading, expr);
  const auto* cast = dyn_cast<clang::CastExpr>(expr);
  if (cast != nullptr && cast->getCastKind() == clang::CK_PointerToBoolean)
    return read_null_test(reading, cast->getSubExpr());
  if (const auto* test = dyn_cast<clang::BinaryOperator>(expr))
    return read_null_comparison(reading, test);
  if (isa<clang::MemberExpr>(expr)) {
    const ir::Expr value = constant_value(reading.parsed, expr);
    return value ? value : read_stored(reading, expr);
  }
  if (const auto call = as_container_call(expr)) return read_container_value(reading, *call, expr);
  const clang::FunctionDecl* callee = called_definition(reading, expr);
  if (callee != nullptr && expr->isGLValue()) return read_stored(reading, expr);
  if (!isa_and_nonnull<clang::CXXMethodDecl>(callee)) return {};
  const ir::Expr value = constant_value(reading.parsed, expr);
  return value ? value : expand_call(reading, llvm::cast<clang::CallExpr>(expr));
}

bool is_lane(const clang::Expr* expr) {
  const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(expr);
  if (call == nullptr || call->getOperator() != clang::OO_Subscript) return false;
  const std::string kind = loopwright_name(call->getArg(0)->getType()->getAsCXXRecordDecl());
  return kind == "row" || kind == "tile" || kind == "window" || kind == "fragment" ||
         kind == "pointer";
}

}  // namespace lw::frontend
