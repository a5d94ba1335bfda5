#include "frontend/leftovers.h"

#include "frontend/syntax.h"

namespace lw::frontend {
namespace {

/// The variable is **stale** where it may still hold what the loop left.
class Search {
 public:
  Search(const clang::Stmt* loop, const clang::VarDecl* variable)
      : loop_(loop), variable_(variable) {}

  /// Whether it is stale after the node.
  bool visit(const clang::Stmt* node, bool is_stale) {
    if (node == nullptr || isa<clang::UnaryExprOrTypeTraitExpr>(node)) return is_stale;
    if (node == loop_) return true;
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(node); name && name->getDecl() == variable_)
      found = name;
    if (const auto* cast = dyn_cast<clang::ImplicitCastExpr>(node);
        cast && cast->getCastKind() == clang::CK_LValueToRValue &&
        named_variable(cast) == variable_) {
      if (is_stale) found = cast;
      return is_stale;
    }
    if (named_variable(store_target(node)) == variable_) return visit_store(node, is_stale);
    if (const auto* declarations = dyn_cast<clang::DeclStmt>(node);
        declarations && llvm::is_contained(declarations->decls(), variable_)) {
      is_stale = false;
    }
    const auto* comma = dyn_cast<clang::BinaryOperator>(node);
    if (isa<clang::CompoundStmt>(node) || (comma != nullptr && comma->isCommaOp())) {
      for (const clang::Stmt* inner : node->children()) is_stale = visit(inner, is_stale);
      return is_stale;
    }
    const auto* counted = dyn_cast<clang::ForStmt>(node);
    if (counted != nullptr) is_stale = visit(counted->getInit(), is_stale);
    // Any part may run after any other, or not at all. A jump may come from anywhere.
    is_stale = is_stale || isa<clang::LabelStmt, clang::SwitchCase, clang::LambdaExpr>(node) ||
               holds_loop(node);
    for (const clang::Stmt* part : node->children()) {
      if (counted == nullptr || part != counted->getInit()) visit(part, is_stale);
    }
    return is_stale;
  }

  const clang::Expr* found = nullptr;

 private:
  bool visit_store(const clang::Stmt* store, bool is_stale) {
    const auto* binary = dyn_cast<clang::BinaryOperator>(store);
    if (binary != nullptr) visit(binary->getRHS(), is_stale);
    if (is_stale && (binary == nullptr || binary->isCompoundAssignmentOp()))
      found = store_target(store);
    return false;
  }

  bool holds_loop(const clang::Stmt* root) const {
    bool holds = false;
    if (isa<clang::Expr>(root) && !isa<clang::StmtExpr>(root)) return false;
    for_each_node(root,
                  [&](const clang::Stmt* node, int /*depth*/) { holds = holds || node == loop_; });
    return holds;
  }

  const clang::Stmt* loop_;
  const clang::VarDecl* variable_;
};

}  // namespace

const clang::Expr* use_of_leftover(const clang::FunctionDecl& function, const clang::Stmt* loop,
                                   const clang::VarDecl* variable) {
  Search search(loop, variable);
  search.visit(function.getBody(), false);
  return search.found;
}

}  // namespace lw::frontend
