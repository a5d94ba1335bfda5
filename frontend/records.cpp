#include "frontend/records.h"

#include <llvm/Support/SaveAndRestore.h>

#include "frontend/accessors.h"
#include "frontend/containers.h"
#include "frontend/expressions.h"
#include "frontend/members.h"
#include "frontend/objects.h"
#include "frontend/places.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

/// Each number of a struct that is copied takes a statement.
constexpr std::size_t kMostNumbers = 256;

/// A struct's numbers in the order of its members; null for one that is left unset.
using Values = std::vector<ir::Expr>;

const clang::Expr* unwrapped(const clang::Expr* expr) {
  while (true) {
    expr = expr->IgnoreParens();
    const auto* cast = dyn_cast<clang::CastExpr>(expr);
    if (const auto* full = dyn_cast<clang::FullExpr>(expr)) {
      expr = full->getSubExpr();
    } else if (const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(expr)) {
      expr = temporary->getSubExpr();
    } else if (const auto* literal = dyn_cast<clang::CompoundLiteralExpr>(expr)) {
      expr = literal->getInitializer();
    } else if (cast != nullptr && llvm::is_contained({clang::CK_NoOp, clang::CK_LValueToRValue,
                                                      clang::CK_ConstructorConversion},
                                                     cast->getCastKind())) {
      expr = cast->getSubExpr();
    } else {
      const auto* made = dyn_cast<clang::CXXConstructExpr>(expr);
      const auto* braces = dyn_cast<clang::InitListExpr>(expr);
      if (made != nullptr && made->getConstructor()->isCopyOrMoveConstructor() &&
          made->getConstructor()->isTrivial()) {
        expr = made->getArg(0);
      } else if (braces != nullptr && braces->isTransparent()) {
        expr = braces->getInit(0);
      } else {
        return expr;
      }
    }
  }
}

/// An expression that locates what is refused of a variable.
const clang::Expr* mention_of(const Reading& reading, const clang::VarDecl* variable) {
  const clang::ASTContext& ast = reading.parsed.ast();
  return new (ast) clang::OpaqueValueExpr(variable->getLocation(), ast.IntTy, clang::VK_PRValue);
}

class Records {
 public:
  Records(Reading& reading, const clang::Expr* use) : reading_(reading), use_(use) {}

  /// The numbers in the object at `place`, which has the type `type`.
  std::vector<Place> numbers_in(const Place& place, clang::QualType type) {
    if (arithmetic_type(ast(), type) && !type->isEnumeralType()) return {place};
    std::vector<Place> found;
    if (const auto [length, element] = as_array(type); length > 0) {
      for (std::int64_t i = 0; i < length && found.size() <= kMostNumbers; ++i) {
        Place part = place;
        part.index.emplace_back(i);
        llvm::append_range(found, numbers_in(part, element));
      }
    } else {
      for (const clang::FieldDecl* field : fields_of(type))
        llvm::append_range(found,
                           numbers_in(member_of(reading_, place, field, use_), field->getType()));
    }
    if (found.size() > kMostNumbers)
      refuse(type, fmt::format("which holds more than {} numbers", kMostNumbers));
    return found;
  }

  /// One place in each array and scalar that a local of this type is made of.
  void arrays_in(const Place& whole, std::vector<ir::Sym>& found) {
    const Object& object = *object_of(reading_, whole.buffer);
    if (object.holds_numbers() && !object.type->isEnumeralType())
      return found.push_back(whole.buffer);
    const Place first{whole.buffer, std::vector<ir::Expr>(whole.buffer->rank(), ir::Expr(0))};
    for (const clang::FieldDecl* field : fields_of(object.type))
      arrays_in(member_of(reading_, first, field, use_), found);
    if (found.size() > kMostNumbers) refuse(object.type, "which has too many members");
  }

  Values loads(const Place& place, clang::QualType type) {
    Values values;
    for (const Place& part : numbers_in(place, type))
      values.push_back(stored_at(reading_, part, use_));
    return values;
  }

  /// `value` may be null, for a member that nothing initialises.
  Values read(const clang::Expr* value, clang::QualType type) {
    if (value == nullptr) return filled(type, false);
    if (isa<clang::ImplicitValueInitExpr>(value)) return filled(type, true);
    if (const auto* standing = dyn_cast<clang::CXXDefaultInitExpr>(value)) {
      // Its `this` is the new struct, which has no place yet.
      const llvm::SaveAndRestore<std::optional<Place>> self(reading_.objects->self, Place{});
      return read(standing->getExpr(), type);
    }
    if (const auto scalar = arithmetic_type(ast(), type))
      return {convert(*scalar, read_value(reading_, value))};
    value = unwrapped(value);
    if (const auto* braces = dyn_cast<clang::InitListExpr>(value)) return listed(braces, type);
    const auto* made = dyn_cast<clang::CXXConstructExpr>(value);
    if (made != nullptr && made->getConstructor()->isTrivial() && made->getNumArgs() == 0)
      return filled(type, made->requiresZeroInitialization());
    if (value->isGLValue() || isa<clang::MemberExpr>(value))
      return loads(read_place(reading_, value), type);
    const clang::FunctionDecl* callee = called_definition(reading_, value);
    if (callee == nullptr || type->isArrayType()) reading_.parsed.refuse(value, describe(value));
    Values values;
    expand_accessor(reading_, value, [&](const clang::Expr* returned) {
      values = returned != nullptr ? read(returned, type)
                                   : constructed(*llvm::cast<clang::CXXConstructorDecl>(callee),
                                                 type, made->requiresZeroInitialization());
    });
    return values;
  }

  /// All of `values` are read before the first store, unless `may_interleave`.
  void store(const Place& target, clang::QualType type, Values values, bool may_interleave,
             const SourceRange& where, ir::Block& block) {
    std::vector<ir::Expr> targets;
    for (const Place& part : numbers_in(target, type))
      targets.push_back(load_of(reading_, part, use_));
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const ir::Sym& buffer = targets[i].as<ir::Load>()->buffer;
      const auto may_be_changed = [&](const ir::Expr& part) {
        const auto* element = part.as<ir::Load>();
        return element != nullptr &&
               (element->buffer->role == ir::Role::Array || element->buffer->access != nullptr);
      };
      if (llvm::any_of(target.index, [&](const ir::Expr& at) { return ir::mentions(at, buffer); }))
        refuse(type, "into an element that one of its own members chooses");
      if (i == 0 || may_interleave || !values[i] || !ir::contains(values[i], may_be_changed))
        continue;
      const ir::Sym saved = ir::make_symbol({.name = "new_" + buffer->name,
                                             .role = ir::Role::Local,
                                             .type = buffer->type,
                                             .where = where,
                                             .written_rank = 0});
      reading_.emit(block, where, ir::Alloc{saved});
      reading_.emit(block, where,
                    ir::Assign{saved, {}, std::exchange(values[i], ir::load(saved, {}))});
    }
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const ir::Load& element = *targets[i].as<ir::Load>();
      if (values[i])
        reading_.emit(block, where, ir::Assign{element.buffer, element.index, values[i]});
    }
  }

  Place declare(const std::string& name, clang::QualType type, const SourceRange& where,
                ir::Block& block) {
    const Object draft{.key = fmt::format("local{}", reading_.objects->by_key.size()),
                       .spelling = {{name}, {name}},
                       .symbol = {.role = ir::Role::Local}};
    const Place whole{symbol_of(reading_, add_object(reading_, draft, type, where))};
    std::vector<ir::Sym> locals;
    arrays_in(whole, locals);
    for (const ir::Sym& local : locals) reading_.emit(block, where, ir::Alloc{local});
    return whole;
  }

 private:
  const clang::ASTContext& ast() const { return reading_.parsed.ast(); }

  [[noreturn]] void refuse(clang::QualType type, const std::string& reason) const {
    reading_.parsed.refuse(
        use_, fmt::format("a local or a copy of the type '{}', {}", type_name(type), reason));
  }

  /// The length is 0 for any other type.
  std::pair<std::int64_t, clang::QualType> as_array(clang::QualType type) const {
    if (const auto* array = ast().getAsConstantArrayType(type))
      return {array->getSExtSize(), array->getElementType()};
    const std::optional<Container> container = as_container(type);
    return container ? std::pair(container->length, container->element) : std::pair(0L, type);
  }

  clang::RecordDecl::field_range fields_of(clang::QualType type) const {
    const clang::RecordDecl* record = type->getAsRecordDecl();
    const clang::CXXRecordDecl* derived = type->getAsCXXRecordDecl();
    if (record == nullptr) {
      reading_.parsed.refuse(
          use_, fmt::format("a local struct, or a copy that may change, that holds a '{}'",
                            type_name(type)));
    }
    if (record->isUnion() || record->isInStdNamespace() || !type.isTriviallyCopyableType(ast()) ||
        (derived != nullptr && derived->getNumBases() > 0)) {
      refuse(type, "which is not a plain struct of numbers");
    }
    return record->fields();
  }

  Values filled(clang::QualType type, bool with_zero) {
    if (const auto scalar = arithmetic_type(ast(), type))
      return {with_zero ? number(*scalar, 0) : ir::Expr()};
    Values values;
    if (const auto [length, element] = as_array(type); length > 0) {
      for (std::int64_t i = 0; i < length && values.size() <= kMostNumbers; ++i)
        llvm::append_range(values, filled(element, with_zero));
    } else {
      for (const clang::FieldDecl* field : fields_of(type))
        llvm::append_range(values, filled(field->getType(), with_zero));
    }
    return values;
  }

  Values listed(const clang::InitListExpr* braces, clang::QualType type) {
    if (as_container(type) && braces->getNumInits() == 1)
      return read(braces->getInit(0), braces->getInit(0)->getType());
    Values values;
    if (const auto [length, element] = as_array(type); length > 0) {
      for (unsigned i = 0; i < length && values.size() <= kMostNumbers; ++i) {
        llvm::append_range(
            values, read(i < braces->getNumInits() ? braces->getInit(i) : braces->getArrayFiller(),
                         element));
      }
      return values;
    }
    for (const clang::FieldDecl* field : fields_of(type)) {
      if (field->getFieldIndex() >= braces->getNumInits()) refuse(type, "with a member left out");
      llvm::append_range(values, read(braces->getInit(field->getFieldIndex()), field->getType()));
    }
    return values;
  }

  Values constructed(const clang::CXXConstructorDecl& constructor, clang::QualType type,
                     bool starts_zeroed) {
    if (constructor.isDelegatingConstructor())
      return read((*constructor.init_begin())->getInit(), type);
    Values values;
    for (const clang::FieldDecl* field : fields_of(type)) {
      const auto found = llvm::find_if(constructor.inits(), [&](const auto* initialiser) {
        return initialiser->getMember() == field;
      });
      llvm::append_range(values, found != constructor.init_end()
                                     ? read((*found)->getInit(), field->getType())
                                     : filled(field->getType(), starts_zeroed));
    }
    return values;
  }

  Reading& reading_;
  const clang::Expr* use_;
};

}  // namespace

bool holds_records(const clang::ASTContext& ast, clang::QualType type) {
  return ast.getBaseElementType(type)->isRecordType();
}

const clang::Expr* copied_object(const clang::Expr* value) {
  if (value == nullptr) return nullptr;
  value = unwrapped(value);
  return value->isGLValue() ? value : nullptr;
}

Place declare_record(Reading& reading, const clang::VarDecl* variable,
                     const clang::Expr* initialiser, const SourceRange& where, ir::Block& block) {
  Records records(reading, variable != nullptr ? mention_of(reading, variable) : initialiser);
  const std::string name = variable != nullptr ? variable->getNameAsString() : "temporary";
  const clang::QualType type = variable != nullptr ? variable->getType() : initialiser->getType();
  const auto* made = dyn_cast_or_null<clang::CXXConstructExpr>(initialiser);
  if (initialiser == nullptr || (made != nullptr && made->getConstructor()->isTrivial() &&
                                 made->getNumArgs() == 0 && !made->requiresZeroInitialization())) {
    return records.declare(name, type, where, block);
  }
  Values values = records.read(initialiser, type);
  const Place local = records.declare(name, type, where, block);
  records.store(local, type, std::move(values), true, where, block);
  return local;
}

Place copy_record(Reading& reading, const clang::VarDecl* variable, const Place& source,
                  const SourceRange& where, ir::Block& block) {
  const clang::Expr* use = mention_of(reading, variable);
  const clang::QualType type = variable->getType();
  const std::string lesson = "copies " + key_of(variable);
  if (source.buffer->role == ir::Role::Array && !reading.lessons.contains(lesson) &&
      type.isTriviallyCopyableType(reading.parsed.ast())) {
    const Place place =
        source.index.size() < source.buffer->rank() ? source : element_object(reading, source, use);
    reading.objects->copies.push_back({lesson, object_of(reading, place.buffer)});
    return place;
  }
  Records records(reading, use);
  const Place local = records.declare(variable->getNameAsString(), type, where, block);
  records.store(local, type, records.loads(source, type), true, where, block);
  return local;
}

bool read_record_store(Reading& reading, const clang::Expr* expr, const SourceRange& where,
                       ir::Block& block) {
  const clang::Expr* target = nullptr;
  const clang::Expr* value = nullptr;
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(expr);
      binary != nullptr && binary->getOpcode() == clang::BO_Assign) {
    std::tie(target, value) = std::pair(binary->getLHS(), binary->getRHS());
  } else if (const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(expr);
             call != nullptr && call->getOperator() == clang::OO_Equal &&
             call->getDirectCallee() != nullptr && call->getDirectCallee()->isTrivial()) {
    std::tie(target, value) = std::pair(call->getArg(0), call->getArg(1));
  }
  if (target == nullptr || !target->getType()->isRecordType() || !reading.is_kernel) return false;
  Records records(reading, expr);
  const clang::QualType type = target->getType();
  Values values = records.read(value, type);
  // Two structs of one type are the same or apart, so a copy may go member by member.
  const clang::Expr* source = copied_object(value);
  const bool is_plain_copy = source != nullptr && llvm::none_of(values, [](const ir::Expr& part) {
                               return llvm::any_of(ir::children(part), ir::reads_memory);
                             });
  records.store(read_place(reading, target), type, std::move(values), is_plain_copy, where, block);
  return true;
}

}  // namespace lw::frontend
