#include "frontend/premises.h"

#include <llvm/ADT/StringExtras.h>

#include "frontend/annotations.h"
#include "frontend/assertions.h"
#include "frontend/calls.h"
#include "frontend/chosen_definitions.h"
#include "frontend/macro_facts.h"
#include "frontend/objects.h"
#include "frontend/openmp.h"
#include "frontend/syntax.h"
#include "frontend/tables.h"
#include "frontend/vectors/catalog.h"
#include "frontend/vectors/machine_macros.h"

namespace lw::frontend {
namespace {

/// The system's names whose meaning the standard, or a 64-bit machine, fixes.
bool has_fixed_meaning(llvm::StringRef name) {
  name = name.ltrim('_');
  if (name == "size_type" || name == "difference_type") return true;
  if (!name.consume_back("_t")) return false;
  return name == "size" || name == "ssize" || name == "ptrdiff" ||
         ((name.starts_with("int") || name.starts_with("uint")) && !name.contains("fast"));
}

/// Follows statements to every macro, constant and type that their meaning depends on.
class StaticFacts {
 public:
  explicit StaticFacts(const Reading& reading)
      : parsed_(reading.parsed),
        ast_(parsed_.ast()),
        is_cpp_(ast_.getLangOpts().CPlusPlus),
        has_vectors_(static_cast<bool>(reading.vectors)),
        function_(reading.function) {
    for (const clang::Decl* local : function_.decls()) {
      if (const auto* named = dyn_cast<clang::NamedDecl>(local))
        locals_.insert(named->getDeclName());
    }
    for (const clang::ParmVarDecl* parameter : function_.parameters())
      locals_.insert(parameter->getDeclName());
    for (const clang::Stmt* statement : reading.body.body()) {
      place_ = parsed_.sources().getExpansionLoc(statement->getBeginLoc());
      // A fact holds wherever it is declared.
      offset_ = annotation_call(statement) != nullptr ? 0 : parsed_.where(place_).begin;
      waiting_ = {statement};
      while (!waiting_.empty()) visit(waiting_.pop_back_val());
    }
  }

  std::vector<ir::StaticFact> facts;
  std::vector<ir::ConstantTable> tables;
  Definitions unasserted;

 private:
  void add(ir::StaticFact fact) {
    fact.offset = offset_;
    if (conditions_.insert(fact.condition).second) facts.push_back(std::move(fact));
  }

  /// How the statement could name it; empty if it cannot.
  std::string name_of(const clang::NamedDecl* declaration) const {
    const clang::DeclContext* scope = declaration->getDeclContext();
    if (const auto* enumeration = dyn_cast<clang::EnumDecl>(scope))
      scope = enumeration->getDeclContext();
    if (declaration->getIdentifier() == nullptr || !scope->getRedeclContext()->isFileContext() ||
        !parsed_.sources().isBeforeInTranslationUnit(declaration->getLocation(), place_)) {
      return {};
    }
    const bool is_hidden = locals_.contains(declaration->getDeclName());
    if (!is_cpp_) return is_hidden ? "" : declaration->getNameAsString();
    clang::PrintingPolicy policy = ast_.getPrintingPolicy();
    policy.SuppressUnwrittenScope = true;
    const bool is_at_file_scope =
        function_.getDeclContext()->getRedeclContext()->isTranslationUnit();
    std::string name =
        is_at_file_scope && !is_hidden && !declaration->isInAnonymousNamespace() ? "" : "::";
    llvm::raw_string_ostream stream(name);
    declaration->printQualifiedName(stream, policy);
    return name;
  }

  void add_macros(clang::SourceRange range) {
    const Expansion* covering = nullptr;
    for (const Expansion& expansion : parsed_.expansions_in(range)) {
      // The fact about a macro covers those that it is made of, which come straight after it.
      if (covering != nullptr && expansion.is_nested && expansion.place == covering->place &&
          !covering->is_nested) {
        continue;
      }
      if (!is_in_force(parsed_, expansion, place_)) continue;
      if (std::optional<ir::StaticFact> fact = macro_fact(parsed_, expansion)) {
        fact->is_of_the_machine = is_of_the_machine(expansion);
        add(std::move(*fact));
        covering = &expansion;
      } else {
        unasserted.macros.push_back(expansion);
      }
    }
  }

  void add_unasserted(const clang::Decl* declaration) {
    if (!function_.Encloses(declaration->getDeclContext()) && declaration != &function_)
      unasserted.declarations.push_back(declaration->getSourceRange());
  }

  /// For a whole number that a macro works out through others that take arguments.
  void add_computed_macro(const clang::Expr* expr) {
    const clang::SourceManager& sources = parsed_.sources();
    clang::SourceLocation begin;
    if (!expr->getBeginLoc().isMacroID() || !expr->getEndLoc().isMacroID() ||
        !expr->getType()->isIntegerType() || expr->isValueDependent() ||
        !clang::Lexer::isAtStartOfMacroExpansion(expr->getBeginLoc(), sources, ast_.getLangOpts(),
                                                 &begin) ||
        !clang::Lexer::isAtEndOfMacroExpansion(expr->getEndLoc(), sources, ast_.getLangOpts())) {
      return;
    }
    const std::span<const Expansion> macros = parsed_.expansions_in({begin, begin});
    if (macros.empty() || parsed_.where(expr).text() != macros.front().name->getName().str() ||
        sources.isInSystemHeader(macros.front().macro->getDefinitionLoc()) ||
        !is_in_force(parsed_, macros.front(), place_) || macro_fact(parsed_, macros.front())) {
      return;
    }
    bool is_portable = true;
    for_each_node(expr, [&](const clang::Stmt* node, int /*depth*/) {
      const auto* name = dyn_cast<clang::DeclRefExpr>(node);
      is_portable = is_portable && (name == nullptr || (!name_of(name->getDecl()).empty() &&
                                                        (is_cpp_ || !named_variable(name))));
    });
    if (const auto value = is_portable ? expr->getIntegerConstantExpr(ast_) : std::nullopt)
      add_equality(fmt::format("({})", macros.front().name->getName().str()), *value,
                   is_of_the_machine(macros.front()));
  }

  /// Only lifted code cares.
  bool is_of_the_machine(const Expansion& expansion) const {
    return has_vectors_ && is_chosen_by_the_machine(parsed_, *expansion.macro);
  }

  void add_equality(const std::string& name, const llvm::APSInt& value,
                    bool is_of_the_machine = false) {
    if (value.getBitWidth() > 64 || (value.isSigned() && value.getExtValue() == INT64_MIN)) return;
    const char* suffix = value.isUnsigned() && value.getBitWidth() >= 32 ? "u" : "";
    add({.condition = fmt::format("{} == {}{}", name, llvm::toString(value, 10), suffix),
         .is_of_the_machine = is_of_the_machine});
  }

  void add_alias(const clang::TypedefNameDecl* alias) {
    const clang::QualType type = alias->getUnderlyingType();
    const bool is_the_systems = parsed_.sources().isInSystemHeader(alias->getLocation());
    if (is_the_systems && (has_fixed_meaning(alias->getName()) || is_for_one_machine(alias)))
      return;
    const std::string name = type->isBuiltinType() && !type->isVoidType() ? name_of(alias) : "";
    if (name.empty()) {
      if (!is_the_systems) add_macros(alias->getSourceRange());
      add_unasserted(alias);
    } else if (is_the_systems) {
      return add({fmt::format("sizeof({}) == {}", name, ast_.getTypeSize(type) / 8)});
    } else {
      add(same_type(parsed_, name, portable_name(type)));
    }
    add_type(type);
  }

  /// `int64_t` is `long` on one system, and `long long` on the next.
  std::string portable_name(clang::QualType type) const {
    const std::string qualifier = type.isConstQualified() ? "const " : "";
    for (clang::QualType rest = type; const auto* alias = rest->getAs<clang::TypedefType>();
         rest = alias->desugar()) {
      const std::string name = name_of(alias->getDecl());
      if (!name.empty() && parsed_.sources().isInSystemHeader(alias->getDecl()->getLocation()))
        return qualifier + name;
    }
    return type.getCanonicalType().getAsString(ast_.getPrintingPolicy());
  }

  void add_type(clang::QualType qualified) {
    const clang::Type* type = qualified.getTypePtrOrNull();
    if (type == nullptr || !seen_.insert(type).second) return;
    if (const auto* alias = dyn_cast<clang::TypedefType>(type)) return add_alias(alias->getDecl());
    if (const auto* instance = dyn_cast<clang::TemplateSpecializationType>(type)) {
      for (const clang::TemplateArgument& argument : instance->template_arguments()) {
        if (argument.getKind() == clang::TemplateArgument::Type) add_type(argument.getAsType());
        if (argument.getKind() == clang::TemplateArgument::Expression)
          waiting_.push_back(argument.getAsExpr());
      }
    }
    // What was deduced has lost the name that it was deduced from, which has its own turn.
    if (isa<clang::DeducedType, clang::SubstTemplateTypeParmType>(type)) return;
    const clang::QualType plainer = type->getLocallyUnqualifiedSingleStepDesugaredType();
    if (plainer.getTypePtr() != type) return add_type(plainer);
    if (const auto* array = dyn_cast<clang::ArrayType>(type))
      return add_type(array->getElementType());
    if (!type->getPointeeType().isNull()) return add_type(type->getPointeeType());
    const auto* builtin = dyn_cast<clang::BuiltinType>(type);
    if (builtin == nullptr) return;
    const clang::BuiltinType::Kind kind = builtin->getKind();
    if (kind == clang::BuiltinType::Long || kind == clang::BuiltinType::ULong)
      add({fmt::format("sizeof(long) == {}", ast_.getTypeSize(type) / 8)});
    if (kind == clang::BuiltinType::Char_S || kind == clang::BuiltinType::Char_U) {
      add({fmt::format("{} {} 0", is_cpp_ ? "static_cast<char>(-1)" : "(char)-1",
                       kind == clang::BuiltinType::Char_S ? "<" : ">")});
    }
  }

  void add_written_type(const clang::TypeSourceInfo* written) {
    if (written == nullptr) return;
    add_macros(written->getTypeLoc().getSourceRange());
    add_type(written->getType());
    for (clang::TypeLoc part = written->getTypeLoc(); part; part = part.getNextTypeLoc()) {
      if (const auto array = part.getAs<clang::ArrayTypeLoc>(); array && array.getSizeExpr())
        waiting_.push_back(array.getSizeExpr());
    }
  }

  void add_result_type(const clang::FunctionDecl& function) {
    add_macros(function.getReturnTypeSourceRange());
    add_type(function.getReturnType());
  }

  void add_constant(const clang::ValueDecl* constant, const llvm::APSInt& value) {
    const std::string name = name_of(constant);
    add_equality(constant->getType()->isEnumeralType() && is_cpp_
                     ? fmt::format("static_cast<{}long long>({})",
                                   value.isUnsigned() ? "unsigned " : "", name)
                     : name,
                 value);
  }

  bool may_be_folded(const clang::VarDecl* variable) const {
    const clang::Expr* value = variable->getAnyInitializer();
    return value != nullptr && !value->isValueDependent() &&
           (variable->getType().isConstant(ast_) || variable->getType()->isIntegerType()) &&
           (variable->isLocalVarDecl() ? value->isEvaluatable(ast_)
                                       : variable->getType().isConstant(ast_));
  }

  void add_declaration(const clang::Decl* declaration) {
    if (!seen_.insert(declaration).second ||
        parsed_.sources().isInSystemHeader(declaration->getLocation())) {
      return;
    }
    if (const auto* enumerator = dyn_cast<clang::EnumConstantDecl>(declaration)) {
      if (!name_of(enumerator).empty()) return add_constant(enumerator, enumerator->getInitVal());
      add_unasserted(enumerator);
      for (const auto* sibling :
           llvm::cast<clang::EnumDecl>(enumerator->getDeclContext())->enumerators()) {
        if (sibling->getInitExpr() != nullptr) waiting_.push_back(sibling->getInitExpr());
      }
    } else if (const auto* helper = dyn_cast<clang::FunctionDecl>(declaration)) {
      add_result_type(*helper);
      add_unasserted(helper->isDefined() ? helper->getDefinition() : helper);
      if (helper->getBody() != nullptr) waiting_.push_back(helper->getBody());
    } else if (const auto* object = dyn_cast<clang::DeclaratorDecl>(declaration)) {
      add_written_type(object->getTypeSourceInfo());
      const auto* variable = dyn_cast<clang::VarDecl>(object);
      if (variable == nullptr || !may_be_folded(variable)) return add_unasserted(object);
      if (std::vector<ir::Expr> elements = elements_of(parsed_, variable); !elements.empty())
        tables.push_back({key_of(variable->getCanonicalDecl()), std::move(elements)});
      const bool is_nameable_number = is_cpp_ && !name_of(variable).empty() &&
                                      !isa<clang::VarTemplateSpecializationDecl>(variable) &&
                                      variable->isUsableInConstantExpressions(ast_);
      const clang::APValue* value =
          is_nameable_number && variable->hasInit() ? variable->evaluateValue() : nullptr;
      if (value != nullptr && value->isInt()) return add_constant(variable, value->getInt());
      add_unasserted(variable->getInitializingDeclaration());
      waiting_.push_back(variable->getAnyInitializer());
    }
  }

  void add_size(const clang::UnaryExprOrTypeTraitExpr* size) {
    if (size->isArgumentType()) add_written_type(size->getArgumentTypeInfo());
    const clang::QualType type = size->getTypeOfArgument();
    const clang::RecordDecl* record = type->getAsRecordDecl();
    if (size->getKind() != clang::UETT_SizeOf || record == nullptr ||
        isa<clang::ClassTemplateSpecializationDecl>(record)) {
      return;
    }
    const clang::NamedDecl* alias = record->getTypedefNameForAnonDecl();
    std::string name = name_of(alias != nullptr ? alias : record);
    if (name.empty()) return;
    if (alias == nullptr) name = fmt::format("{} {}", record->getKindName().str(), name);
    add({fmt::format("sizeof({}) == {}", name, ast_.getTypeSize(type) / 8)});
  }

  void visit(const clang::Stmt* root) {
    add_macros(root->getSourceRange());
    // A prefetch is dropped, and with it any cast to `char*`.
    std::set<const clang::Stmt*> dropped;
    for_each_node(root, [&](const clang::Stmt* node, int /*depth*/) {
      if (has_vectors_ && standard_name(dyn_cast<clang::CallExpr>(node)) == "prefetch")
        for_each_node(node, [&](const clang::Stmt* part, int /*depth*/) { dropped.insert(part); });
    });
    for_each_node(root, [&](const clang::Stmt* node, int /*depth*/) {
      if (dropped.contains(node)) return;
      if (const auto* expr = dyn_cast<clang::Expr>(node)) add_computed_macro(expr);
      if (const auto* name = dyn_cast<clang::DeclRefExpr>(node)) add_declaration(name->getDecl());
      if (isa<clang::ReturnStmt>(node)) add_result_type(function_);
      if (const auto* member = dyn_cast<clang::MemberExpr>(node))
        add_declaration(member->getMemberDecl());
      if (const auto* cast = dyn_cast<clang::ExplicitCastExpr>(node))
        add_type(cast->getTypeAsWritten());
      if (const auto* size = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(node)) add_size(size);
      if (const auto* letter = dyn_cast<clang::CharacterLiteral>(node);
          letter && letter->getValue() > 127)
        add_type(ast_.CharTy);
    });
  }

  const Parsed& parsed_;
  const clang::ASTContext& ast_;
  bool is_cpp_;
  bool has_vectors_;
  const clang::FunctionDecl& function_;
  std::set<clang::DeclarationName> locals_;
  clang::SourceLocation place_;  ///< Of the statement that is being followed.
  std::size_t offset_ = 0;
  llvm::SmallVector<const clang::Stmt*> waiting_;
  std::set<const void*> seen_;
  std::set<std::string> conditions_;
};

}  // namespace

ir::Premises read_premises(const Reading& reading, const ir::Block& body,
                           std::vector<std::string>& branches) {
  const clang::LangOptions& language = reading.parsed.ast().getLangOpts();
  StaticFacts found(reading);
  // Lifting frees a kernel from the branches that choose its machine's helpers.
  if (!reading.vectors && !reading.body.body_empty()) {
    const clang::SourceLocation place =
        reading.parsed.sources().getExpansionLoc(reading.body.body_back()->getBeginLoc());
    for (std::string& condition : conditions_choosing(reading.parsed, found.unasserted, place)) {
      if (!llvm::is_contained(branches, condition)) branches.push_back(std::move(condition));
    }
  }
  ir::Premises premises{.static_facts = std::move(found.facts),
                        .permissions = permissions_in(reading.parsed, body),
                        .is_c99 = !language.CPlusPlus && !language.C11,
                        .tables = std::move(found.tables)};
  for (const clang::Stmt* statement : entry_asserts(reading.parsed, reading.body))
    premises.entry_asserts.push_back(reading.parsed.where(statement));
  return premises;
}

}  // namespace lw::frontend
