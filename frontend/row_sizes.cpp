#include "frontend/row_sizes.h"

#include "frontend/parse.h"

namespace lw::frontend {

std::vector<const clang::Expr*> row_sizes(const clang::Stmt* node) {
  std::vector<const clang::Expr*> sizes;
  const auto add = [&](const clang::TypeSourceInfo* written) {
    if (written == nullptr || !written->getType()->isVariablyModifiedType()) return;
    bool is_behind_pointer = false;
    for (clang::TypeLoc part = written->getTypeLoc(); part; part = part.getNextTypeLoc()) {
      is_behind_pointer = is_behind_pointer || !part.getType()->isArrayType();
      const auto array = part.getAs<clang::VariableArrayTypeLoc>();
      if (is_behind_pointer && array && array.getTypePtr()->getSizeExpr() != nullptr)
        sizes.push_back(array.getTypePtr()->getSizeExpr());
    }
  };
  if (const auto* cast = dyn_cast<clang::ExplicitCastExpr>(node)) add(cast->getTypeInfoAsWritten());
  if (const auto* statement = dyn_cast<clang::DeclStmt>(node)) {
    for (const clang::Decl* declaration : statement->decls()) {
      if (const auto* variable = dyn_cast<clang::VarDecl>(declaration))
        add(variable->getTypeSourceInfo());
      if (const auto* alias = dyn_cast<clang::TypedefNameDecl>(declaration))
        add(alias->getTypeSourceInfo());
    }
  }
  return sizes;
}

}  // namespace lw::frontend
