#include "frontend/globals.h"

#include "frontend/expressions.h"
#include "frontend/syntax.h"
#include "frontend/types.h"

namespace lw::frontend {
namespace {

const clang::DeclContext* scope_of(const clang::Decl* declaration) {
  return declaration->getDeclContext()->getRedeclContext();
}

/// Whether a qualified name, which leaves out unnamed namespaces, would find something else.
bool has_namesake(const clang::NamedDecl* declaration) {
  const clang::NamedDecl* named = declaration;
  while (const auto* space = dyn_cast<clang::NamespaceDecl>(scope_of(declaration))) {
    if (!space->isAnonymousNamespace()) {
      named = space;
    } else if (!scope_of(space)->lookup(named->getDeclName()).empty()) {
      return true;
    }
    declaration = space;
  }
  return false;
}

void check_global(const Reading& reading, const clang::VarDecl* variable) {
  const auto refuse_if = [&](bool condition, const char* reason) {
    if (!condition) return;
    reading.parsed.refuse(
        variable, fmt::format("the global variable '{}', {}", variable->getNameAsString(), reason));
  };
  const clang::VarDecl* first = variable->getCanonicalDecl();
  refuse_if(variable->getTLSKind() != clang::VarDecl::TLS_None, "of which each thread has its own");
  refuse_if(isa<clang::VarTemplateSpecializationDecl>(variable), "which is a template");
  refuse_if(llvm::any_of(variable->getMostRecentDecl()->attrs(),
                         llvm::IsaPred<clang::AliasAttr, clang::AsmLabelAttr, clang::WeakAttr,
                                       clang::WeakRefAttr, clang::OMPThreadPrivateDeclAttr>),
            "which an attribute may make another object");
  const bool is_earlier = reading.parsed.sources().isBeforeInTranslationUnit(
      first->getLocation(), reading.function.getBody()->getBeginLoc());
  const bool is_own = first->getDeclContext()->Encloses(&reading.function);
  refuse_if(first->isLocalExternDecl() || !(is_earlier || (first->isStaticDataMember() && is_own)),
            "which is not declared before the kernel");
  refuse_if(first->isStaticDataMember() && !is_own && first->getAccess() != clang::AS_public,
            "which new code could not name");
}

/// What the function that declares a variable does with it, in all of its body.
struct Uses {
  bool is_assigned = false;
  bool escapes = false;  ///< Something may hold its address, or that of a part of it.
};

/// The variable in whose own storage the lvalue lies, as it is named there; or null.
const clang::DeclRefExpr* storage_name(const clang::Expr* object) {
  object = object->IgnoreParens();
  if (const auto* member = dyn_cast<clang::MemberExpr>(object))
    return member->isArrow() ? nullptr : storage_name(member->getBase());
  if (const auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(object)) {
    const clang::Expr* base = subscript->getBase()->IgnoreParenImpCasts();
    return base->getType()->isArrayType() ? storage_name(base) : nullptr;
  }
  return dyn_cast<clang::DeclRefExpr>(object);
}

/// Whether it may keep the lvalue that a store to the variable gives, as in `int& r = ++s.n`.
bool keeps_stored(const clang::Stmt* node, const clang::VarDecl* variable) {
  const auto* cast = dyn_cast<clang::CastExpr>(node);
  if (!isa<clang::Expr, clang::DeclStmt>(node) ||
      (cast != nullptr && cast->getCastKind() == clang::CK_LValueToRValue)) {
    return false;
  }
  return llvm::any_of(node->children(), [&](const clang::Stmt* child) {
    const auto* store = dyn_cast_or_null<clang::Expr>(child);
    const clang::Expr* target =
        store != nullptr && store->isGLValue() ? store_target(store) : nullptr;
    return target != nullptr && named_variable(storage_name(target)) == variable;
  });
}

/// Whether code that makes the variable, such as a constructor, may have kept its address.
bool is_made_in_place(const clang::VarDecl* variable) {
  if (!variable->hasInit() || !variable->getASTContext().getLangOpts().CPlusPlus) return false;
  bool found = false;
  for_each_node(variable->getInit(), [&](const clang::Stmt* node, int /*depth*/) {
    const auto* made = dyn_cast<clang::CXXConstructExpr>(node);
    const auto* call = dyn_cast<clang::CallExpr>(node);
    const auto* braces = dyn_cast<clang::InitListExpr>(node);
    found = found || isa<clang::CXXDefaultInitExpr>(node) ||
            (made != nullptr && !made->getConstructor()->isTrivial()) ||
            (call != nullptr && call->isPRValue() && call->getType()->isRecordType()) ||
            (braces != nullptr && braces->hasArrayFiller() &&
             !isa<clang::ImplicitValueInitExpr>(braces->getArrayFiller()));
  });
  return found;
}

Uses uses_of(const clang::VarDecl* variable) {
  const auto* owner = dyn_cast_or_null<clang::FunctionDecl>(variable->getParentFunctionOrMethod());
  const auto* constructor = dyn_cast_or_null<clang::CXXConstructorDecl>(owner);
  if (owner == nullptr || (constructor != nullptr && constructor->getNumCtorInitializers() > 0))
    return {true, true};
  Uses uses;
  std::set<const clang::DeclRefExpr*> all;
  std::set<const clang::DeclRefExpr*> plain;
  for_each_node(owner->getBody(), [&](const clang::Stmt* node, int /*depth*/) {
    const auto* name = dyn_cast<clang::DeclRefExpr>(node);
    if (name != nullptr && name->getDecl() == variable) all.insert(name);
    const auto* cast = dyn_cast<clang::ImplicitCastExpr>(node);
    if (cast != nullptr && cast->getCastKind() == clang::CK_LValueToRValue)
      plain.insert(storage_name(cast->getSubExpr()));
    uses.escapes = uses.escapes || keeps_stored(node, variable);
    const clang::Expr* target = store_target(node);
    if (target == nullptr) return;
    uses.is_assigned = uses.is_assigned || named_variable(storage_name(target)) == variable;
    plain.insert(storage_name(target));
  });
  uses.escapes = uses.escapes || !std::ranges::includes(plain, all) ||
                 (variable->getType()->getBaseElementTypeUnsafe()->isRecordType() &&
                  is_made_in_place(variable));
  return uses;
}

/// The object that a variable is, or that a reference refers to.
Object& variable_object(Reading& reading, const clang::VarDecl* variable, const std::string& name) {
  const clang::ASTContext& ast = reading.parsed.ast();
  const clang::QualType type = variable->getType();
  Object draft{.key = key_of(variable->getCanonicalDecl()),
               .spelling = {{name}, {name}},
               .symbol = {.role = ir::Role::Array}};
  draft.access.home = draft.key;
  draft.access.home_name = name;
  const bool is_argument = isa<clang::ParmVarDecl>(variable) && !is_region(reading);
  if (type->isReferenceType()) {
    draft.symbol.is_restrict = is_argument && type.isRestrictQualified();
  } else {
    draft.access.is_in_variable = true;
    // Nothing may write a constant, and a class that copies itself may know its own address.
    const bool is_plain = type.isTriviallyCopyableType(ast) || type->isVariablyModifiedType();
    draft.access.is_sealed =
        is_plain && (type.isConstant(ast) ||
                     (variable->hasLocalStorage() && (is_argument || !uses_of(variable).escapes)));
  }
  clang::QualType held = type.getNonReferenceType();
  // Another file gives the length of `extern float table[]`.
  if (held->isIncompleteArrayType() && ast.getBaseElementType(held)->isArithmeticType()) {
    draft.access.text = draft.access.storage = name;
    add_subscript(draft, {});
    held = ast.getAsArrayType(held)->getElementType();
  }
  return add_object(reading, draft, held, reading.parsed.where(variable));
}

}  // namespace

bool may_hide(const clang::FunctionDecl& function, llvm::StringRef name, const clang::Decl* meant) {
  const auto hides = [&](const clang::Decl* declaration) {
    const auto* named = dyn_cast<clang::NamedDecl>(declaration);
    return isa<clang::UsingDirectiveDecl, clang::UsingEnumDecl>(declaration) ||
           (named != nullptr && named != meant && named->getNameAsString() == name);
  };
  bool found = llvm::any_of(function.parameters(), hides);
  for_each_node(function.getBody(), [&](const clang::Stmt* node, int /*depth*/) {
    const auto* statement = dyn_cast<clang::DeclStmt>(node);
    if (statement == nullptr) return;
    for (const clang::Decl* declaration : statement->decls()) {
      const auto* enumeration = dyn_cast<clang::EnumDecl>(declaration);
      found = found || hides(declaration) ||
              (enumeration != nullptr && llvm::any_of(enumeration->enumerators(), hides));
    }
  });
  return found;
}

bool is_region(const Reading& reading) { return &reading.body != reading.function.getBody(); }

ir::Expr read_extent(Reading& reading, const clang::VariableArrayType* array) {
  if (array->getSizeExpr() == nullptr) return {};
  bool is_lasting = true;
  // In a region the size was computed earlier, so it must still come out the same.
  for_each_node(array->getSizeExpr(), [&](const clang::Stmt* node, int /*depth*/) {
    if (!is_region(reading)) return;
    if (isa<clang::MemberExpr, clang::ArraySubscriptExpr, clang::UnaryOperator, clang::CallExpr>(
            node)) {
      is_lasting = false;
    }
    const clang::VarDecl* variable = named_variable(dyn_cast<clang::DeclRefExpr>(node));
    if (variable == nullptr) return;
    const Uses uses = uses_of(variable);
    is_lasting = is_lasting && !uses.is_assigned && !uses.escapes &&
                 !may_hide(reading.function, variable->getName(), variable);
  });
  return is_lasting ? read_index(reading, array->getSizeExpr()) : ir::Expr();
}

Binding bind_outside(Reading& reading, const clang::VarDecl* variable) {
  const bool is_global =
      variable->getParentFunctionOrMethod() == nullptr || variable->isLocalExternDecl();
  if (is_global) check_global(reading, variable);
  std::string name = is_global ? outer_name(reading, variable) : variable->getNameAsString();
  if (name.empty()) name = fmt::format("unnamed{}", reading.parameters.size() + 1);
  const Object& object = variable_object(reading, variable, name);
  const Place place{symbol_of(reading, object)};
  if (is_global || !variable->getType()->isPointerType()) return place;

  Pointer pointer = follow(reading, place, {variable->getType()->getPointeeType()}, nullptr);
  // Before a region, other pointers may have been made from it.
  object_of(reading, pointer.target.buffer)->symbol.is_restrict =
      variable->getType().isRestrictQualified() && !is_region(reading);
  return pointer;
}

const Binding* binding_of(Reading& reading, const clang::VarDecl* variable) {
  const Binding* known = reading.find(variable);
  if (known != nullptr || variable == nullptr || !reading.is_kernel || !variable->isFileVarDecl()) {
    return known;
  }
  Binding binding = bind_outside(reading, variable);
  return &(reading.bindings[variable] = std::move(binding));
}

Place this_object(Reading& reading, const clang::CXXThisExpr* use) {
  if (const std::optional<Place>& self = reading.objects->self) {
    if (!self->buffer) reading.parsed.refuse(use, "a constructor that reads its own members");
    return *self;
  }
  const Object draft{.key = "this",
                     .spelling = {{"(*this)"}, {"(*this)"}},
                     .symbol = {.role = ir::Role::Array},
                     .access = {.home = "this", .home_name = "this"},
                     .arrow = "this",
                     .arrow_label = "this"};
  return {symbol_of(reading, add_object(reading, draft, use->getType()->getPointeeType(),
                                        reading.parsed.where(use)))};
}

ir::Expr derived_value(Reading& reading, const Object& cell, ir::Type type,
                       const Spelling& spelling, const clang::Expr* use) {
  ir::Sym& value = reading.objects->values[cell.key + " " + std::string(ir::name(type))];
  if (!value) {
    ir::Access access{.text = spelling.code.front(),
                      .home = cell.key + " value",
                      .cells = cell.access.cells,
                      .holder = cell.access.holder};
    if (cell.symbol.rank() == 0) access.cells.push_back(symbol_of(reading, cell));
    value = reading.globals.emplace_back(std::make_shared<ir::Symbol>(
        ir::Symbol{.name = spelling.label.front(),
                   .type = type,
                   .where = reading.parsed.where(use),
                   .access = std::make_shared<const ir::Access>(std::move(access))}));
  }
  note_read(reading, value->access->cells);
  return ir::var(value);
}

std::string outer_name(const Reading& reading, const clang::NamedDecl* declaration) {
  const clang::FunctionDecl& kernel = reading.function;
  std::string name = declaration->getNameAsString();
  if (scope_of(declaration)->Equals(scope_of(&kernel)) && !may_hide(kernel, name)) return name;
  const clang::ASTContext& ast = reading.parsed.ast();
  if (!ast.getLangOpts().CPlusPlus || has_namesake(declaration)) {
    reading.parsed.refuse(declaration,
                          fmt::format("'{}', whose name means something else in the kernel", name));
  }
  clang::PrintingPolicy policy = ast.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  policy.SuppressInlineNamespace = false;
  name.clear();
  llvm::raw_string_ostream stream(name);
  declaration->printQualifiedName(stream, policy);
  const bool is_found = scope_of(&kernel)->isTranslationUnit() &&
                        !may_hide(kernel, llvm::StringRef(name).split("::").first);
  return is_found ? name : "::" + name;
}

}  // namespace lw::frontend
