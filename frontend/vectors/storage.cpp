#include "frontend/vectors/storage.h"

#include <llvm/Support/SaveAndRestore.h>

#include <numeric>

#include "frontend/clang_versions.h"
#include "frontend/expressions.h"
#include "frontend/globals.h"
#include "frontend/memory_calls.h"
#include "frontend/objects.h"
#include "frontend/places.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "frontend/vectors/demands.h"
#include "frontend/vectors/expressions.h"
#include "frontend/views.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

using ir::Expr;
using ir::Type;

/// In one value. Each is an expression of its own.
constexpr std::size_t kMostLanes = 4096;

Vectors::Local* local_of(const Reading& reading, const ir::Sym& buffer) {
  if (!reading.vectors) return nullptr;
  const auto found = reading.vectors->locals.find(buffer);
  return found != reading.vectors->locals.end() ? &found->second : nullptr;
}

bool is_row(const Reading& reading, const Place& place) {
  return local_of(reading, place.buffer) != nullptr && place.index.size() < place.buffer->rank();
}

/// Null for a variable that is not a function's own.
const VectorHabits* habits_for(Reading& reading, Variable variable) {
  const auto* owner = dyn_cast_or_null<clang::FunctionDecl>(
      variable != nullptr ? variable->getParentFunctionOrMethod() : nullptr);
  if (owner == nullptr || !variable->getType()->isVectorType()) return nullptr;
  return &vectors_of(reading).habits.try_emplace(owner->getBody(), owner->getBody()).first->second;
}

bool never_changes(Reading& reading, Variable variable) {
  const VectorHabits* habits = habits_for(reading, variable);
  return habits != nullptr && !habits->assigned.contains(variable) &&
         !habits->escaped.contains(variable);
}

std::string lesson_for(const std::string& key, Type type) {
  return fmt::format("lanes of {} are {}", key, ir::name(type));
}

bool are_alike(Type a, Type b) {
  return a == b || (!ir::is_float(a) && !ir::is_float(b) && ir::bytes(a) == ir::bytes(b));
}

/// The first use of an array that has a preference decides its type.
void prefer(Reading& reading, const ir::Sym& buffer, Type type) {
  Vectors::Local* local = local_of(reading, buffer);
  if (local == nullptr || local->is_decided) return;
  const auto bytes = ir::constant(buffer->shape.back()).value() * ir::bytes(buffer->type);
  if (buffer->type != type && bytes % ir::bytes(type) == 0)
    throw LaneLesson{lesson_for(local->key, type)};
  local->is_decided = true;
  local->is_typeless = false;
}

/// `place`, which code will read and write as numbers of the type `number`.
Place holding(Reading& reading, Place place, clang::QualType number, const clang::Expr* use) {
  const std::optional<Type> type = arithmetic_type(reading.parsed.ast(), number);
  if (type) prefer(reading, place.buffer, *type);
  if (type != place.buffer->type) {
    reading.parsed.refuse(
        use,
        fmt::format("a store or a pointer to lanes of '{}' of a second type", place.buffer->name),
        "store the vector to an array of that type");
  }
  return place;
}

Type declared_lanes(const Reading& reading, clang::QualType type) {
  const clang::ASTContext& ast = reading.parsed.ast();
  return arithmetic_type(ast, lane_type(ast, type)).value();
}

std::vector<Expr> numbers_of(Reading& reading, const Place& place, const clang::Expr* object,
                             clang::QualType type) {
  const std::size_t size = size_of(reading.parsed.ast(), type);
  const Pointer first = first_number(reading, {place}, declared_lanes(reading, type), object);
  if (!is_row(reading, place))
    demand_alignment(reading, first, reading.parsed.ast().getTypeAlignInChars(type).getQuantity(),
                     object);
  const auto step = static_cast<std::size_t>(ir::bytes(first.target.buffer->type));
  if (step == 0 || size % step != 0 || size / step > kMostLanes)
    reading.parsed.refuse(object, "so many vectors at once, or a vector inside one number");
  std::vector<Expr> numbers;
  for (std::int64_t at = 0; numbers.size() < size / step; ++at) {
    if (!is_row(reading, place)) {
      numbers.push_back(number_at(reading, first, at, object));
      continue;
    }
    Place element = first.target;
    std::int64_t rest = at;
    for (std::size_t d = element.index.size(); d-- > place.index.size();) {
      const std::int64_t extent = ir::constant(place.buffer->shape[d]).value();
      element.index[d] = rest % extent;
      rest /= extent;
    }
    numbers.push_back(load_of(reading, element, object));
  }
  return numbers;
}

Place new_array(Reading& reading, Variable variable, const void* definition,
                const std::optional<Vector>& value, const SourceRange& where, ir::Block& block) {
  const clang::ASTContext& ast = reading.parsed.ast();
  clang::QualType type = variable->getType();
  ir::Symbol symbol{.name = variable->getName().empty() ? "unnamed" : variable->getNameAsString(),
                    .role = ir::Role::Local,
                    .type = declared_lanes(reading, type),
                    .where = reading.parsed.where(variable)};
  for (; const auto* array = ast.getAsConstantArrayType(type); type = array->getElementType())
    symbol.shape.emplace_back(array->getSExtSize());
  const auto size = static_cast<std::int64_t>(size_of(ast, type));
  Vectors::Local local{.key = key_of(definition),
                       .is_decided = type->isRecordType(),
                       .is_typeless = !value || value->is_typeless};
  if (!local.is_decided && !local.is_typeless && size % ir::bytes(value->type()) == 0)
    symbol.type = value->type();
  for (Type each = Type::I8; each != Type::Index; each = Type(static_cast<int>(each) + 1)) {
    if (!reading.lessons.contains(lesson_for(local.key, each))) continue;
    symbol.type = each;
    local.is_decided = true;
  }
  local.is_typeless = local.is_typeless && !local.is_decided;
  symbol.shape.emplace_back(size / ir::bytes(symbol.type));
  symbol.written_rank = symbol.rank();
  if (!ir::is_half(symbol.type)) symbol.spelling = type_name(c_type(ast, symbol.type));
  if (value && llvm::all_of(value->lanes, is_constant) && never_changes(reading, variable))
    local.constant = value;
  const ir::Sym array = ir::make_symbol(std::move(symbol));
  if (!local.constant) reading.emit(block, where, ir::Alloc{array});
  vectors_of(reading).locals[array] = std::move(local);
  return {array};
}

Place read_member(Reading& reading, const clang::MemberExpr* member,
                  const clang::FieldDecl* field) {
  const clang::ASTContext& ast = reading.parsed.ast();
  const clang::Expr* base = member->getBase();
  const Place whole =
      member->isArrow() ? read_pointer(reading, base).target : read_place(reading, base);
  const Pointer first =
      first_number(reading, {whole}, declared_lanes(reading, field->getType()), member);
  const std::int64_t bits = 8 * std::int64_t{ir::bytes(first.target.buffer->type)};
  const auto offset = static_cast<std::int64_t>(ast.getFieldOffset(field));
  if (offset % bits != 0) reading.parsed.refuse(member, describe(member));
  const Place place = moved(first, offset / bits).target;
  if (is_vector_data(field->getType())) return place;
  return holding(reading, place, ast.getBaseElementType(field->getType()), member);
}

/// Null unless it is a member of a tuple or a union.
const clang::FieldDecl* vector_field(const clang::Expr* expr) {
  const auto* member = dyn_cast<clang::MemberExpr>(expr->IgnoreParens());
  const auto* field =
      member != nullptr ? dyn_cast<clang::FieldDecl>(member->getMemberDecl()) : nullptr;
  return field != nullptr && is_vector_data(type_of(*field->getParent())) ? field : nullptr;
}

Pointer read_cast(Reading& reading, const clang::CastExpr* cast) {
  const clang::Expr* operand = cast->getSubExpr();
  const clang::QualType from = operand->getType()->getPointeeType();
  const clang::QualType to = cast->getType()->getPointeeType();
  const clang::ASTContext& ast = reading.parsed.ast();
  const Pointer given = read_pointer(reading, operand);
  if (is_vector_data(from) && is_vector_data(to) && size_of(ast, from) == size_of(ast, to) &&
      !from->isArrayType() && !to->isArrayType() && is_row(reading, given.target)) {
    return given;
  }
  const Type declared = declared_lanes(reading, is_vector_data(to) ? to : from);
  Pointer first =
      first_number(reading, given, ir::is_float(declared) ? declared : Type::U8, operand);
  if (first.target.buffer->type == Type::Index) reading.parsed.refuse(cast, describe(cast));
  first.target.may_leave_row = true;
  if (is_vector_data(to)) return first;
  if (first.target.buffer->role == ir::Role::Array) return viewed_as(reading, first, to, cast);
  return {holding(reading, first.target, to, cast)};
}

}  // namespace

Vectors& vectors_of(Reading& reading) {
  if (!reading.vectors) reading.vectors = std::make_shared<Vectors>();
  return *reading.vectors;
}

Place define_vectors(Reading& reading, Variable variable, const std::optional<Vector>& value,
                     const clang::Expr* use, ir::Block& block) {
  const SourceRange where =
      use != nullptr ? reading.parsed.where(use) : reading.parsed.where(variable);
  const std::optional<Vector> natural =
      value && never_changes(reading, variable) ? in_natural_lanes(*value) : value;
  const Place place = new_array(reading, variable, variable, natural, where, block);
  if (natural && !local_of(reading, place.buffer)->constant)
    store_lanes(reading, numbers_of(reading, place, use, variable->getType()), *natural, use);
  return place;
}

Place pass_vectors(Reading& reading, Variable parameter, const clang::Expr* argument) {
  const Variable variable = named_variable(argument);
  const VectorHabits* habits = habits_for(reading, variable);
  const auto* place = std::get_if<Place>(habits != nullptr ? reading.find(variable) : nullptr);
  // No helper can change a variable whose address it cannot have.
  if (place != nullptr && local_of(reading, place->buffer) != nullptr &&
      !habits->escaped.contains(variable) && !variable->getType()->isReferenceType()) {
    return *place;
  }
  const Vector value = read_vector(reading, argument);
  return define_vectors(reading, parameter, value, argument, prefix_of(reading, argument));
}

Place receive_vectors(Reading& reading, Variable parameter, const Place& passed, ir::Block& block) {
  if (never_changes(reading, parameter)) return passed;
  const llvm::SaveAndRestore prefix(reading.prefix, &block);
  const clang::Expr* use = clang::DeclRefExpr::Create(
      reading.parsed.ast(), {}, {}, const_cast<clang::VarDecl*>(parameter), false,
      parameter->getLocation(), parameter->getType(), clang::VK_LValue);
  return define_vectors(reading, parameter, load_vectors(reading, passed, use), use, block);
}

Vector load_vectors(Reading& reading, const Place& place, const clang::Expr* object) {
  const Vectors::Local* local = local_of(reading, place.buffer);
  if (local != nullptr && local->constant) return *local->constant;
  return {numbers_of(reading, place, object, object->getType()),
          local != nullptr && local->is_typeless};
}

Place assign_vectors(Reading& reading, const clang::Expr* assignment, const clang::Expr* target,
                     Place place, const Vector& value) {
  const Variable variable = named_variable(target);
  const VectorHabits* habits = habits_for(reading, variable);
  const Vectors::Local* local = local_of(reading, place.buffer);
  // One variable often holds lanes of several types in turn. Each value then gets its own array.
  if (habits != nullptr && local != nullptr && habits->assignments.contains(assignment)) {
    const auto [block, is_last] = habits->assignments.at(assignment);
    auto& outer = vectors_of(reading).outer;
    if (is_last) {
      if (auto earlier = outer.extract({block, variable}))
        place = std::get<Place>(earlier.mapped());
    } else if (!value.is_typeless && !are_alike(value.type(), place.buffer->type)) {
      outer.try_emplace({block, variable}, place);
      place = new_array(reading, variable, assignment, value, reading.parsed.where(assignment),
                        prefix_of(reading, assignment));
    }
    reading.bindings[variable] = place;
    local = local_of(reading, place.buffer);
  }
  if (local != nullptr && !value.is_typeless) {
    const bool will_do = !local->is_typeless && are_alike(value.type(), place.buffer->type);
    prefer(reading, place.buffer, will_do ? place.buffer->type : value.type());
  }
  store_lanes(reading, numbers_of(reading, place, target, target->getType()), value, assignment);
  return place;
}

Pointer first_number(Reading& reading, Pointer pointer, Type type, const clang::Expr* use) {
  const clang::ASTContext& ast = reading.parsed.ast();
  vectors_of(reading);
  const Object* object = object_of(reading, pointer.target.buffer);
  if (object != nullptr && object->underlying && !object->viewed) return pointer;
  if (pointer.target.buffer->type == Type::Index) {
    if (object != nullptr && object->access.is_in_variable && is_region(reading))
      reading.parsed.refuse(use, kOuterVector);
    if (object == nullptr || !object->is_pointee || object->underlying)
      reading.parsed.refuse(use,
                            "a vector in a parameter, a global, or a struct with other members");
    if (!use->getType()->isPointerType())
      reading.parsed.refuse(use, "a vector behind a pointer that the kernel is given",
                            "pass a pointer to numbers, or use a load or store intrinsic");
    const auto own = static_cast<std::size_t>(ir::bytes(type));
    const bool has_size = object->type->isRecordType() && !object->type->isIncompleteType();
    const std::size_t size = has_size ? std::gcd(size_of(ast, object->type), own) : own;
    pointer =
        viewed_as(reading, pointer, c_type(ast, size == own ? type : unsigned_of_size(size)), use);
  }
  Place& place = pointer.target;
  if (place.buffer->type == Type::Bool)
    reading.parsed.refuse(use, "a vector in an array of 'bool'");
  // Vectors may be loaded and stored whatever the type of the memory is.
  if (place.buffer->role == ir::Role::Array) reading.lessons.insert(kPunsMemory);
  while (place.index.size() < place.buffer->written_rank && !place.index.empty())
    place.index.emplace_back(0);
  if (place.index.empty()) place.index.resize(place.buffer->rank(), Expr(0));
  if (place.index.empty()) reading.parsed.refuse(use, describe(use));
  return pointer;
}

Expr number_at(Reading& reading, const Pointer& first, const Expr& distance,
               const clang::Expr* use) {
  Place place = settled(reading, moved(first, distance).target, use);
  if (place.buffer->type == Type::Index || place.buffer->type == Type::Bool)
    reading.parsed.refuse(use, "a vector in anything but numbers");
  const Object* object = object_of(reading, place.buffer);
  if (object != nullptr && object->inherited > 0 && object->inherited == place.index.size() &&
      ir::constant(distance) != 0) {
    reading.parsed.refuse(use, "a vector that starts at a member of a struct");
  }
  place.may_leave_row = true;
  return load_of(reading, place, use);
}

std::optional<Place> read_vector_place(Reading& reading, const clang::Expr* object) {
  if (!reading.is_kernel) return {};
  if (const clang::FieldDecl* field = vector_field(object))
    return read_member(reading, llvm::cast<clang::MemberExpr>(object), field);
  const auto* lane = dyn_cast<clang::ArraySubscriptExpr>(object);
  if (lane != nullptr && is_vector_data(lane->getBase()->getType())) {
    const Pointer first = first_number(reading, {read_place(reading, lane->getBase())},
                                       type_of(reading.parsed, lane), lane);
    return holding(reading, moved(first, read_index(reading, lane->getIdx())).target,
                   lane->getType(), lane);
  }
  const bool is_temporary =
      object->isPRValue() ||
      isa<clang::MaterializeTemporaryExpr, clang::CompoundLiteralExpr>(object);
  if (!is_temporary || !is_vector_data(object->getType())) return {};
  Vector value = read_vector(reading, object);
  value.is_typeless = false;
  const ir::Sym array = saved(reading, value, object).lanes.front().as<ir::Load>()->buffer;
  return Place{array, {Expr(0)}};
}

std::optional<Pointer> read_vector_pointer(Reading& reading, const clang::Expr* pointer) {
  if (!reading.is_kernel) return {};
  const auto* address = dyn_cast<clang::UnaryOperator>(pointer);
  const auto* cast = dyn_cast<clang::CastExpr>(pointer);
  if (cast != nullptr && cast->getCastKind() == clang::CK_BitCast &&
      cast->getSubExpr()->getType()->isPointerType() &&
      (is_vector_data(cast->getType()->getPointeeType()) ||
       is_vector_data(cast->getSubExpr()->getType()->getPointeeType()))) {
    return read_cast(reading, cast);
  }
  const bool decays = cast != nullptr && cast->getCastKind() == clang::CK_ArrayToPointerDecay;
  if (!decays && (address == nullptr || address->getOpcode() != clang::UO_AddrOf)) return {};
  const clang::Expr* object = decays ? cast->getSubExpr() : address->getSubExpr();
  if (!is_vector_data(object->getType()) && vector_field(object) == nullptr) return {};
  Place place = read_place(reading, object);
  if (place.buffer->type == Type::Index) first_number(reading, {place}, Type::U8, object);
  if (is_row(reading, place) && decays) place.index.emplace_back(0);
  if (place.index.empty()) place.index.resize(place.buffer->rank(), Expr(0));
  place.may_leave_row = true;
  return Pointer{place};
}

Expr in_steps_of(const Reading& reading, const Pointer& pointer, clang::QualType pointee,
                 const Expr& distance) {
  const Type type = pointer.target.buffer->type;
  if (!is_vector_data(pointee) || type == Type::Index || is_row(reading, pointer.target))
    return distance;
  const auto size = static_cast<std::int64_t>(size_of(reading.parsed.ast(), pointee));
  if (size % ir::bytes(type) != 0)
    reading.parsed.refuse(&reading.function, "a pointer to vectors that are smaller than a number");
  return distance * (size / ir::bytes(type));
}

}  // namespace lw::frontend
