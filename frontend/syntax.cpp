#include "frontend/syntax.h"

#include <llvm/Support/Path.h>

namespace lw::frontend {

void for_each_node(const clang::Stmt* root,
                   const std::function<void(const clang::Stmt*, int depth)>& visit) {
  std::vector<std::pair<const clang::Stmt*, int>> waiting = {{root, 0}};
  while (!waiting.empty()) {
    const auto [node, depth] = waiting.back();
    waiting.pop_back();
    if (node == nullptr) continue;
    visit(node, depth);
    for (const clang::Stmt* child : node->children()) waiting.emplace_back(child, depth + 1);
    if (const auto* captured = dyn_cast<clang::CapturedStmt>(node)) {
      waiting.emplace_back(captured->getCapturedStmt(), depth + 1);
    }
  }
}

void for_each_declaration(const clang::DeclContext& scope,
                          const std::function<void(const clang::Decl*)>& visit) {
  for (const clang::Decl* declaration : scope.decls()) {
    if (const auto* generic = dyn_cast<clang::TemplateDecl>(declaration)) {
      declaration = generic->getTemplatedDecl();
    }
    if (declaration == nullptr || declaration->isImplicit()) continue;
    visit(declaration);
    if (isa<clang::NamespaceDecl, clang::LinkageSpecDecl, clang::ExportDecl, clang::RecordDecl>(
            declaration)) {
      for_each_declaration(*llvm::cast<clang::DeclContext>(declaration), visit);
    }
  }
}

const clang::VarDecl* named_variable(const clang::Expr* expr) {
  if (expr == nullptr) return nullptr;
  const auto* name = dyn_cast<clang::DeclRefExpr>(expr->IgnoreParenImpCasts());
  return name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
}

const clang::Expr* store_target(const clang::Stmt* node) {
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(node)) {
    return binary->isAssignmentOp() ? binary->getLHS() : nullptr;
  }
  const auto* unary = dyn_cast<clang::UnaryOperator>(node);
  return unary != nullptr && unary->isIncrementDecrementOp() ? unary->getSubExpr() : nullptr;
}

std::string loopwright_name(const clang::NamedDecl* declaration) {
  if (declaration == nullptr) return {};
  const std::string qualified = declaration->getQualifiedNameAsString();
  llvm::StringRef name = qualified;
  if (!name.consume_front("lw::") && !name.consume_front("lw_")) return {};
  const clang::SourceManager& sources = declaration->getASTContext().getSourceManager();
  const llvm::StringRef path = sources.getFilename(sources.getFileLoc(declaration->getLocation()));
  const bool is_ours =
      llvm::sys::path::filename(path) == "loopwright.h" || path.ends_with("loopwright/hardware.h");
  return is_ours ? name.str() : std::string();
}

std::string type_name(clang::QualType type) {
  clang::PrintingPolicy policy{clang::LangOptions()};
  policy.Bool = true;
  policy.SuppressTagKeyword = true;
  return type.getAsString(policy);
}

std::string describe(const clang::Stmt* node) {
  using clang::Stmt;
  if (store_target(node) != nullptr) return "an assignment, '++' or '--' inside an expression";
  if (const auto* call = dyn_cast<clang::CallExpr>(node)) {
    const clang::FunctionDecl* callee = call->getDirectCallee();
    if (callee == nullptr) return "a call through a pointer";
    return fmt::format("a call to '{}'", callee->getQualifiedNameAsString());
  }
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(node)) {
    return fmt::format("the operator '{}' used like this", binary->getOpcodeStr().str());
  }
  if (const auto* cast = dyn_cast<clang::CastExpr>(node)) {
    return fmt::format("a conversion from '{}' to '{}'", type_name(cast->getSubExpr()->getType()),
                       type_name(cast->getType()));
  }
  switch (node->getStmtClass()) {
    case Stmt::CXXForRangeStmtClass: return "a range-based 'for' loop";
    case Stmt::GotoStmtClass:
    case Stmt::IndirectGotoStmtClass: return "a 'goto'";
    case Stmt::ReturnStmtClass: return "a 'return' before the end of the function";
    case Stmt::LabelStmtClass: return "a label on anything but a loop";
    case Stmt::AttributedStmtClass: return "an attribute on a statement";
    case Stmt::CXXTryStmtClass: return "a 'try' block";
    case Stmt::CXXThrowExprClass: return "a 'throw'";
    case Stmt::CoroutineBodyStmtClass: return "a coroutine";
    case Stmt::GCCAsmStmtClass:
    case Stmt::MSAsmStmtClass: return "inline assembly";
    case Stmt::MemberExprClass: return "a member of a struct or class";
    case Stmt::CXXRewrittenBinaryOperatorClass: return "a comparison of iterators or other objects";
    case Stmt::LambdaExprClass: return "a lambda";
    case Stmt::CXXNewExprClass: return "a 'new'";
    case Stmt::CXXDeleteExprClass: return "a 'delete'";
    case Stmt::StmtExprClass: return "a statement inside an expression";
    case Stmt::StringLiteralClass: return "a string";
    case Stmt::CompoundLiteralExprClass: return "a compound literal";
    case Stmt::BinaryConditionalOperatorClass: return "'?:' without a middle operand";
    case Stmt::ConditionalOperatorClass: return "a '?:' that chooses between pointers or objects";
    case Stmt::MaterializeTemporaryExprClass: return "a reference to a temporary";
    case Stmt::UnaryExprOrTypeTraitExprClass: return "a 'sizeof' that is not constant";
    default: return isa<clang::Expr>(node) ? "this kind of expression" : "this kind of statement";
  }
}

}  // namespace lw::frontend
