#include "frontend/vectors/use.h"

#include "frontend/syntax.h"
#include "frontend/vectors/catalog.h"
#include "frontend/vectors/machine_macros.h"
#include "frontend/vectors/storage.h"

namespace lw::frontend {
namespace {

/// Finds what cannot be compiled without the vector types and the intrinsics.
class Search {
 public:
  explicit Search(const Parsed& parsed) : parsed_(parsed) {}

  bool needs_vectors(const clang::Stmt* root) {
    bool found = false;
    for_each_node(root, [&](const clang::Stmt* node, int /*depth*/) {
      if (const auto* expr = dyn_cast<clang::Expr>(node))
        found = leads_to_vectors(expr->getType()) || found;
      if (const auto* size = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(node))
        found = leads_to_vectors(size->getTypeOfArgument()) || found;
      if (const auto* name = dyn_cast<clang::DeclRefExpr>(node))
        found = needs_vectors(name->getDecl()) || found;
      if (const auto* member = dyn_cast<clang::MemberExpr>(node))
        found = needs_vectors(member->getMemberDecl()) || found;
      if (const auto* call = dyn_cast<clang::CallExpr>(node)) {
        found = found || is_the_compilers(parsed_, call->getBeginLoc()) ||
                (parsed_.catalog && parsed_.catalog->as_intrinsic(parsed_, call));
      }
      if (const auto* statement = dyn_cast<clang::DeclStmt>(node)) {
        for (const clang::Decl* declaration : statement->decls())
          found = needs_vectors(declaration) || found;
      }
    });
    return found;
  }

  bool needs_vectors(const clang::Decl* declaration) {
    if (const auto [known, is_new] = answers_.try_emplace(declaration, false); !is_new)
      return known->second;
    const bool answer = answers_[declaration] = examine(declaration);
    const auto* function = dyn_cast<clang::FunctionDecl>(declaration);
    if (answer && function != nullptr) functions.push_back(function->getNameAsString());
    return answer;
  }

  std::vector<std::string> functions;

 private:
  bool examine(const clang::Decl* declaration) {
    if (const auto* alias = dyn_cast<clang::TypedefNameDecl>(declaration))
      return leads_to_vectors(alias->getUnderlyingType());
    if (const auto* function = dyn_cast<clang::FunctionDecl>(declaration)) {
      if (parsed_.sources().isInSystemHeader(function->getLocation())) {
        return is_the_compilers(parsed_, function->getLocation()) &&
               !function->hasAttr<clang::OverloadableAttr>();
      }
      return needs_vectors(function->getBody()) || leads_to_vectors(function->getReturnType()) ||
             llvm::any_of(function->parameters(),
                          [&](const clang::Decl* each) { return examine(each); });
    }
    if (const auto* record = dyn_cast<clang::RecordDecl>(declaration))
      return llvm::any_of(record->decls(),
                          [&](const clang::Decl* each) { return needs_vectors(each); });
    if (const auto* generic = dyn_cast<clang::TemplateDecl>(declaration))
      return generic->getTemplatedDecl() != nullptr && needs_vectors(generic->getTemplatedDecl());
    const auto* value = dyn_cast<clang::ValueDecl>(declaration);
    return value != nullptr && leads_to_vectors(value->getType());
  }

  const Parsed& parsed_;
  std::map<const clang::Decl*, bool> answers_;
};

void add_declarations(const Parsed& parsed, const clang::DeclContext& scope, Search& search,
                      ir::VectorUse& use) {
  const clang::SourceManager& sources = parsed.sources();
  for (const clang::Decl* declaration : scope.decls()) {
    const auto* named = dyn_cast<clang::NamedDecl>(declaration);
    if (!sources.isInMainFile(declaration->getLocation())) {
      const auto* alias = dyn_cast<clang::TypedefNameDecl>(declaration);
      if (alias != nullptr && alias->getUnderlyingType()->isRealFloatingType() &&
          is_the_compilers(parsed, alias->getLocation()) &&
          llvm::StringRef(parsed.file()->text).contains(alias->getName())) {
        use.aliases.push_back(fmt::format("typedef {} {};",
                                          type_name(alias->getUnderlyingType().getCanonicalType()),
                                          alias->getNameAsString()));
      }
    } else if (isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration)) {
      add_declarations(parsed, *llvm::cast<clang::DeclContext>(declaration), search, use);
    } else if (named != nullptr && !named->isImplicit() && search.needs_vectors(declaration)) {
      const auto* function = dyn_cast<clang::FunctionDecl>(named);
      const bool is_object = isa<clang::FunctionDecl, clang::VarDecl>(named);
      const bool is_emitted = function == nullptr ||
                              (function->doesThisDeclarationHaveABody() && !function->isInlined());
      clang::SourceRange range = named->getSourceRange();
      for (const clang::Attr* attribute : named->attrs()) {
        if (attribute->getLocation().isValid() && !attribute->isInherited() &&
            sources.isBeforeInTranslationUnit(attribute->getLocation(), range.getBegin())) {
          range.setBegin(attribute->getLocation());
        }
      }
      use.declarations.push_back({named->getNameAsString(), parsed.where(range),
                                  is_object && !named->isExternallyVisible(),
                                  is_object && named->isExternallyVisible() && is_emitted});
    }
  }
}

}  // namespace

bool mentions_vectors(const clang::Stmt* root) {
  bool found = false;
  for_each_node(root, [&](const clang::Stmt* node, int /*depth*/) {
    const auto* expr = dyn_cast<clang::Expr>(node);
    found = found || (expr != nullptr && expr->getType()->isVectorType());
  });
  return found;
}

std::shared_ptr<const ir::VectorUse> find_vector_use(const Reading& reading,
                                                     const std::vector<std::string>& branches) {
  if (!reading.vectors) return nullptr;
  const Parsed& parsed = reading.parsed;
  ir::VectorUse use{.architecture = architecture_of(parsed)};
  for (const std::size_t library : reading.vectors->libraries)
    use.libraries.push_back(parsed.catalog->target(library));
  use.aligned_arrays = reading.vectors->aligned_arrays;
  Search search(parsed);
  for (const clang::Stmt* statement : reading.body.body()) {
    if (search.needs_vectors(statement)) use.statements.push_back(parsed.where(statement));
  }
  use.helpers = search.functions;
  const clang::Stmt* whole = reading.function.getBody();
  for (const std::string& branch : branches) {
    std::string rest = without_the_machine(parsed, branch, whole->getBeginLoc());
    if (!rest.empty()) use.branches.push_back(std::move(rest));
  }
  if (&reading.body != whole) {
    for_each_node(whole, [&](const clang::Stmt* node, int /*depth*/) {
      if (isa<clang::CallExpr, clang::DeclRefExpr, clang::DeclStmt>(node) &&
          search.needs_vectors(node))
        use.in_function.push_back(parsed.where(node));
    });
  }
  add_declarations(parsed, *parsed.ast().getTranslationUnitDecl(), search, use);
  return std::make_shared<const ir::VectorUse>(std::move(use));
}

}  // namespace lw::frontend
