#include "frontend/declarations.h"

#include "frontend/constants.h"
#include "frontend/containers.h"
#include "frontend/expressions.h"
#include "frontend/globals.h"
#include "frontend/places.h"
#include "frontend/records.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "frontend/variables.h"
#include "frontend/vectors/expressions.h"
#include "frontend/vectors/storage.h"
#include "ir/index_form.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

/// In nodes. Without a limit, a chain of locals that each use the last twice doubles at each link.
constexpr int kLargestFolded = 200;

bool can_fold(const ir::Expr& value) {
  int nodes = 0;
  return !ir::contains(value, [&](const ir::Expr& part) {
    return part.as<ir::Load>() != nullptr || ++nodes > kLargestFolded;
  });
}

/// Adds the extents of `type`, if it is an array, to `shape`, and gives the type of an element.
clang::QualType read_extents(Reading& reading, const clang::VarDecl* variable, clang::QualType type,
                             std::vector<ir::Expr>& shape) {
  while (const clang::ArrayType* array = reading.parsed.ast().getAsArrayType(type)) {
    ir::Expr extent;
    if (const auto* fixed = dyn_cast<clang::ConstantArrayType>(array)) {
      if (!fixed->isZeroSize()) extent = fixed->getSExtSize();
    } else if (const auto* varying = dyn_cast<clang::VariableArrayType>(array)) {
      extent = read_index(reading, varying->getSizeExpr());
      // A local's room may be allocated on entry.
      if (!isa<clang::ParmVarDecl>(variable) && ir::can_trap(extent)) extent = {};
    }
    if (!extent || !ir::is_invariant(extent)) {
      reading.parsed.refuse(variable,
                            fmt::format("the array '{}', whose size is not known on entry",
                                        variable->getNameAsString()));
    }
    shape.push_back(extent);
    type = array->getElementType();
  }
  return type;
}

/// Whether the initialiser is sure to give only zero bits.
bool is_zero(const Parsed& parsed, const clang::Expr* initialiser) {
  if (isa<clang::ImplicitValueInitExpr>(initialiser)) return true;
  if (const auto* braces = dyn_cast<clang::InitListExpr>(initialiser)) {
    return llvm::all_of(braces->inits(), [&](const clang::Expr* e) { return is_zero(parsed, e); });
  }
  if (!isa<clang::IntegerLiteral, clang::FloatingLiteral>(initialiser->IgnoreParenImpCasts())) {
    return false;
  }
  const ir::Expr value = constant_value(parsed, initialiser);
  return value && ir::same(value, number(value.type(), 0));
}

/// Reads one variable's declaration into a block.
class Declaration {
 public:
  Declaration(Reading& reading, const clang::VarDecl* variable, const SourceRange& where,
              ir::Block& block)
      : reading_(reading),
        variable_(variable),
        name_(variable->getNameAsString()),
        where_(where),
        block_(block) {}

  Binding read() {
    for (const clang::Attr* attribute : variable_->attrs()) {
      if (!isa<clang::UnusedAttr, clang::AlignedAttr>(attribute)) refuse("an attribute on '{}'");
    }
    if (auto vectors = read_vector_declaration(reading_, variable_, block_)) return *vectors;
    const clang::QualType type = variable_->getType();
    if (!variable_->hasLocalStorage()) {
      if (ir::Expr value = constant_value(reading_.parsed, variable_)) return Folded{value};
      if (!type->isArrayType() || !type.isConstant(reading_.parsed.ast()) ||
          !variable_->hasInit() || !variable_->hasConstantInitialization()) {
        refuse("the static variable '{}'");
      }
    }
    if (is_pointer_like(type)) return pointer();
    if (type->isLValueReferenceType()) return fixed(read_place(reading_, variable_->getInit()));
    if (type->isEnumeralType() && variable_->hasInit())
      return enumerator(read_value(reading_, variable_->getInit()));
    if (reading_.is_kernel && (type->isRecordType() || holds_records(reading_.parsed.ast(), type)))
      return record();

    const ir::Sym local = ir::make_symbol(read_object(reading_, variable_, ir::Role::Local));
    if (local->rank() == 0) return scalar(local);
    emit(ir::Alloc{local});
    if (variable_->hasInit()) initialise({local}, variable_->getInit());
    return Place{local};
  }

  Binding bind(const Binding& argument) {
    if (const auto* place = std::get_if<Place>(&argument)) {
      if (variable_->getType()->isReferenceType()) return fixed(*place);
      if (is_vector_data(variable_->getType()))
        return receive_vectors(reading_, variable_, *place, block_);
      return copy_record(reading_, variable_, fixed(*place), where_, block_);
    }
    if (variable_->getType().getNonReferenceType()->isEnumeralType())
      return enumerator(std::get<Folded>(argument).value);
    if (const auto* given = std::get_if<Pointer>(&argument)) {
      check_pointer_type();
      if (!reading_.reassigned.contains(variable_)) return pointing_at(given->target);
      Pointer first = *given;
      first.target.may_leave_row = true;
      return follow_pointer(reading_, variable_, first, where_, block_);
    }
    ir::Symbol symbol =
        symbol_for(reading_.parsed, variable_,
                   variable_->getType().getNonReferenceType().getCanonicalType(), ir::Role::Local);
    symbol.written_rank = 0;
    if (symbol.name.empty()) symbol.name = "unnamed";
    const ir::Expr value = convert(symbol.type, std::get<Folded>(argument).value);
    if (std::optional<Binding> followed = follow_scalar(reading_, variable_, value))
      return *followed;
    const bool is_cheap = !ir::is_float(symbol.type) || ir::children(value).empty();
    if (is_cheap && !reading_.reassigned.contains(variable_) && can_fold(value))
      return Folded{value};
    const ir::Sym local = ir::make_symbol(std::move(symbol));
    emit(ir::Alloc{local});
    emit(ir::Assign{local, {}, value});
    return Place{local};
  }

 private:
  [[noreturn]] void refuse(const char* construct, std::string help = {}) const {
    reading_.parsed.refuse(variable_, fmt::format(fmt::runtime(construct), name_), std::move(help));
  }

  void emit(ir::StmtKind node) { reading_.emit(block_, where_, std::move(node)); }

  Binding scalar(const ir::Sym& local) {
    ir::Expr value = constant_value(reading_.parsed, variable_);
    if (!value && variable_->hasInit()) {
      value = convert(local->type, read_whole_value(reading_, variable_->getInit()));
    }
    if (std::optional<Binding> followed = follow_scalar(reading_, variable_, value))
      return *followed;
    if (value && !ir::is_float(local->type) && !reading_.reassigned.contains(variable_) &&
        can_fold(value)) {
      return Folded{value};
    }
    emit(ir::Alloc{local});
    if (value) emit(ir::Assign{local, {}, value});
    return Place{local};
  }

  Binding enumerator(const ir::Expr& value) const {
    if (reading_.reassigned.contains(variable_) || !can_fold(value))
      refuse("the enumeration '{}', which changes or is in an array");
    return Folded{value};
  }

  Binding record() {
    const std::optional<Container> container = as_container(variable_->getType());
    if (container && container->kind == Container::Vector)
      return declare_vector(reading_, variable_, where_, block_);
    if (const clang::Expr* source = copied_object(variable_->getInit()))
      return copy_record(reading_, variable_, fixed(read_place(reading_, source)), where_, block_);
    return declare_record(reading_, variable_, variable_->getInit(), where_, block_);
  }

  Binding pointer() {
    check_pointer_type();
    if (!variable_->hasInit()) return follow_pointer(reading_, variable_, {}, where_, block_);
    if (reading_.reassigned.contains(variable_)) {
      return follow_pointer(reading_, variable_,
                            read_pointer_or_null(reading_, variable_->getInit()), where_, block_);
    }
    return pointing_at(read_pointer(reading_, variable_->getInit()).target);
  }

  void check_pointer_type() const {
    if (variable_->getType().isVolatileQualified()) refuse("the volatile pointer '{}'");
    const clang::QualType rows = variable_->getType()->getPointeeType();
    const auto* varying =
        rows.isNull() ? nullptr : reading_.parsed.ast().getAsVariableArrayType(rows);
    if (variable_->getType()->isVariablyModifiedType() &&
        (varying == nullptr || varying->getSizeExpr()->HasSideEffects(reading_.parsed.ast()))) {
      refuse("the pointer '{}', whose rows vary in length");
    }
  }

  Binding pointing_at(const Place& target) {
    Object* object = object_of(reading_, target.buffer);
    if (object != nullptr && object->underlying && object->viewed)
      object = object_of(reading_, object->underlying);
    // A fact about a pointer into the middle of an array is no fact about all of it.
    const bool is_at_start =
        llvm::all_of(target.index, [](const ir::Expr& at) { return ir::constant(at) == 0; });
    if (object != nullptr && is_at_start && reading_.helpers.empty() && variable_->hasInit() &&
        !isa<clang::ConditionalOperator>(variable_->getInit()->IgnoreParenImpCasts()))
      object->access.aliases.push_back(name_);
    Pointer result{fixed(target)};
    result.target.may_leave_row = true;
    return result;
  }

  /// The place, with each subscript that could change later saved in a local of its own.
  Place fixed(Place place) {
    for (ir::Expr& subscript : place.index) {
      if (can_fold(subscript)) continue;
      // A top-level statement may keep its text, in which the new local is not declared.
      if (reading_.nesting == 0) refuse("'{}', which is declared outside loops at a loaded offset");
      const ir::Sym offset = ir::make_symbol({.name = name_ + "_offset",
                                              .role = ir::Role::Local,
                                              .type = ir::Type::I64,
                                              .where = reading_.parsed.where(variable_),
                                              .written_rank = 0});
      emit(ir::Alloc{offset});
      emit(ir::Assign{offset, {}, ir::narrow(ir::Type::I64, subscript)});
      subscript = ir::as_index(ir::load(offset, {}));
    }
    return place;
  }

  void initialise(const Place& part, const clang::Expr* initialiser) {
    if (part.index.size() == part.buffer->rank()) {
      emit(ir::Assign{part.buffer, part.index,
                      convert(part.buffer->type, read_value(reading_, initialiser))});
      return;
    }
    llvm::ArrayRef<clang::Expr*> listed;
    if (!isa<clang::ImplicitValueInitExpr>(initialiser)) {
      const auto* braces = dyn_cast<clang::InitListExpr>(initialiser->IgnoreImplicit());
      if (braces == nullptr) reading_.parsed.refuse(initialiser, describe(initialiser));
      listed = braces->inits();
    }
    while (!listed.empty() && is_zero(reading_.parsed, listed.back())) listed = listed.drop_back();
    std::int64_t position = 0;
    for (const clang::Expr* item : listed) initialise(within(part, position++), item);
    if (position < ir::constant(part.buffer->shape[part.index.size()])) {
      block_.push_back(zeroing(part, position));
    }
  }

  static Place within(Place part, const ir::Expr& subscript) {
    part.index.push_back(subscript);
    return part;
  }

  /// Clears `part`, starting from its element or row `first`.
  ir::Stmt zeroing(const Place& part, std::int64_t first) {
    const ir::StmtId id = reading_.next_id();
    const ir::Sym& array = part.buffer;
    const std::size_t dimension = part.index.size();
    if (dimension == array->rank()) {
      return ir::make_stmt(id, {where_}, ir::Assign{array, part.index, number(array->type, 0)});
    }
    // Named after the array, so that a script's "i" still means the user's own loop.
    const ir::Sym counter = ir::make_counter(fmt::format("{}_{}", name_, dimension));
    const ir::Stmt body = zeroing(within(part, ir::var(counter)), 0);
    return ir::make_stmt(id, {where_}, ir::For{counter, first, array->shape[dimension], {body}});
  }

  Reading& reading_;
  const clang::VarDecl* variable_;
  std::string name_;
  const SourceRange& where_;
  ir::Block& block_;
};

bool is_plain(const clang::ASTContext& ast, clang::QualType type) {
  if (type->isPointerType()) type = ast.getBaseElementType(type->getPointeeType());
  if (type->isVectorType()) return false;
  return !(type->isRecordType() || type->isEnumeralType() || type->isPointerType() ||
           type->isReferenceType() || type->isVoidType() || type->isAnyComplexType());
}

/// Lets casts and tests find a plain pointer parameter.
std::shared_ptr<ir::Symbol> as_object(Reading& reading, const clang::ParmVarDecl* parameter,
                                      clang::QualType element, const ir::Symbol& symbol) {
  const std::string key = variable_key(parameter);
  Object& object =
      add_object(reading,
                 {.key = key,
                  .spelling = {{symbol.name, ""}, {symbol.name, ""}},
                  .symbol = symbol,
                  .access = {.text = symbol.name, .home = key, .home_name = symbol.name},
                  .is_pointee = true},
                 element, symbol.where);
  object.symbol = symbol;
  return std::const_pointer_cast<ir::Symbol>(symbol_of(reading, object));
}

bool has_no_effect(const clang::Decl* declaration) {
  if (const auto* alias = dyn_cast<clang::TypedefNameDecl>(declaration)) {
    return !alias->getUnderlyingType()->isVariablyModifiedType();
  }
  if (const auto* record = dyn_cast<clang::RecordDecl>(declaration)) {
    return record->isUnion() && record->getIdentifier() == nullptr &&
           llvm::none_of(record->fields(), [](const clang::FieldDecl* field) {
             return field->getType()->isVariablyModifiedType() || field->hasInClassInitializer();
           });
  }
  return isa<clang::StaticAssertDecl, clang::EnumDecl, clang::UsingDecl, clang::UsingDirectiveDecl,
             clang::NamespaceAliasDecl>(declaration);
}

}  // namespace

void read_object_parameter(Reading& reading, const clang::VarDecl* parameter) {
  reading.bindings[parameter] = bind_outside(reading, parameter);
  reading.parameters.push_back(std::make_shared<ir::Symbol>(
      ir::Symbol{.name = parameter->getNameAsString(),
                 .role = ir::Role::Array,
                 .type = ir::Type::U8,
                 .spelling = type_name(parameter->getType()),
                 .where = reading.parsed.where(parameter),
                 .written_rank = 0,
                 .access = std::make_shared<const ir::Access>(ir::Access{
                     .home = key_of(parameter) + "?", .is_sealed = true, .is_stand_in = true})}));
}

void read_parameter(Reading& reading, const clang::ParmVarDecl* parameter) {
  // The outermost extent is dropped from the parameter's type, but C still evaluates it.
  const auto* varying = reading.parsed.ast().getAsVariableArrayType(parameter->getOriginalType());
  if (varying != nullptr) read_index(reading, varying->getSizeExpr());

  const clang::QualType type = parameter->getType();
  if (!is_plain(reading.parsed.ast(), type)) return read_object_parameter(reading, parameter);
  const bool is_array = type->isPointerType();
  std::vector<ir::Expr> shape(is_array ? 1 : 0);
  const clang::QualType element =
      is_array ? read_extents(reading, parameter, type->getPointeeType(), shape) : type;
  auto symbol = std::make_shared<ir::Symbol>(symbol_for(
      reading.parsed, parameter, element, is_array ? ir::Role::Array : ir::Role::Parameter));
  if (symbol->name.empty()) symbol->name = fmt::format("unnamed{}", reading.parameters.size() + 1);
  symbol->written_rank = shape.size();
  symbol->shape = std::move(shape);
  symbol->is_restrict = type.isRestrictQualified();
  if (is_array) symbol = as_object(reading, parameter, element, *symbol);
  reading.parameters.push_back(symbol);
  reading.bindings[parameter] =
      is_array ? Binding(Pointer{{symbol, {ir::Expr(0)}}}) : Binding(Folded{ir::var(symbol)});
}

ir::Symbol read_object(Reading& reading, const clang::VarDecl* variable, ir::Role role) {
  std::vector<ir::Expr> shape;
  clang::QualType element = read_extents(reading, variable, variable->getType(), shape);
  // A helper's name for a type may mean nothing in the kernel.
  if (!reading.helpers.empty() && role == ir::Role::Local) element = element.getCanonicalType();
  ir::Symbol symbol = symbol_for(reading.parsed, variable, element, role);
  symbol.written_rank = shape.size();
  symbol.shape = std::move(shape);
  return symbol;
}

void bind_argument(Reading& reading, const clang::ParmVarDecl* parameter, const Binding& argument,
                   const SourceRange& where, ir::Block& block) {
  Binding binding = Declaration(reading, parameter, where, block).bind(argument);
  reading.bindings[parameter] = std::move(binding);
  const auto* varying = reading.parsed.ast().getAsVariableArrayType(parameter->getOriginalType());
  if (varying != nullptr && varying->getSizeExpr()->HasSideEffects(reading.parsed.ast()))
    reading.parsed.refuse(parameter, "an array parameter whose size has a side effect");
}

void read_declarations(Reading& reading, const clang::DeclStmt* statement, const SourceRange& where,
                       ir::Block& block) {
  for (const clang::Decl* declaration : statement->decls()) {
    if (has_no_effect(declaration)) continue;
    const auto* variable = dyn_cast<clang::VarDecl>(declaration);
    if (variable == nullptr || isa<clang::DecompositionDecl>(variable)) {
      reading.parsed.refuse(declaration, "a local class, function or structured binding");
    }
    Binding binding = Declaration(reading, variable, where, block).read();
    reading.bindings[variable] = std::move(binding);
  }
}

std::vector<ir::Sym> finish_parameters(Reading& reading, const ir::Block& body) {
  finish_objects(reading);
  llvm::append_range(reading.parameters, std::exchange(reading.globals, {}));
  const std::vector<ir::Sym> written = ir::written_buffers(body);
  for (const std::shared_ptr<ir::Symbol>& parameter : reading.parameters) {
    parameter->read_only =
        parameter->role == ir::Role::Array && !llvm::is_contained(written, parameter);
  }
  return {reading.parameters.begin(), reading.parameters.end()};
}

}  // namespace lw::frontend
