#include "frontend/globals.h"

#include "frontend/declarations.h"
#include "frontend/syntax.h"

namespace lw::frontend {
namespace {

/// Whether something in the function could give `name` another meaning.
bool may_hide(const clang::FunctionDecl& function, llvm::StringRef name) {
  const auto hides = [&](const clang::Decl* declaration) {
    const auto* named = dyn_cast<clang::NamedDecl>(declaration);
    return isa<clang::UsingDirectiveDecl, clang::UsingEnumDecl>(declaration) ||
           (named != nullptr && named->getNameAsString() == name);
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
  refuse_if(variable->getType()->isPointerType(), "which is a pointer");
  refuse_if(llvm::any_of(variable->getMostRecentDecl()->attrs(),
                         llvm::IsaPred<clang::AliasAttr, clang::AsmLabelAttr, clang::WeakAttr,
                                       clang::WeakRefAttr, clang::OMPThreadPrivateDeclAttr>),
            "which an attribute may make another object");
  refuse_if(first->isLocalExternDecl() || !reading.parsed.sources().isBeforeInTranslationUnit(
                                              first->getLocation(), reading.body.getBeginLoc()),
            "which is not declared before the kernel");
}

}  // namespace

const Binding* binding_of(Reading& reading, const clang::VarDecl* variable) {
  const Binding* known = reading.find(variable);
  if (known != nullptr || variable == nullptr || !reading.is_kernel || !variable->isFileVarDecl() ||
      variable->isStaticDataMember()) {
    return known;
  }
  const clang::VarDecl* first = variable->getCanonicalDecl();
  if (reading.find(first) == nullptr) {
    check_global(reading, variable);
    ir::Symbol symbol = read_object(reading, variable, ir::Role::Array);
    symbol.name = outer_name(reading, variable);
    // Nothing may write a constant, through whatever pointer.
    symbol.is_restrict = variable->getType().isConstant(reading.parsed.ast());
    const bool is_value = reading.unchanging.contains(first);
    if (is_value) symbol.role = ir::Role::Parameter;
    const ir::Sym global = reading.globals.emplace_back(std::make_shared<ir::Symbol>(symbol));
    reading.bindings[first] = is_value ? Binding(Folded{ir::var(global)}) : Binding(Place{global});
  }
  return &(reading.bindings[variable] = reading.bindings.at(first));
}

std::set<const clang::VarDecl*> unchanging_globals(const Reading& reading,
                                                   const ir::Kernel& kernel) {
  std::set<const clang::VarDecl*> found;
  for (const auto& [variable, binding] : reading.bindings) {
    const auto* place = std::get_if<Place>(&binding);
    if (place == nullptr || !variable->isFileVarDecl()) continue;
    const auto may_change = [&](const ir::Sym& array) {
      return !array->read_only && kernel.may_overlap(array, place->buffer);
    };
    if (place->buffer->rank() == 0 && place->buffer->read_only &&
        llvm::none_of(kernel.parameters, may_change)) {
      found.insert(variable->getCanonicalDecl());
    }
  }
  return found;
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
