#include "frontend/loop_syntax.h"

#include "frontend/syntax.h"

namespace lw::frontend {
namespace {

bool add_holders(const clang::Stmt* node, std::set<const clang::Stmt*>& holders) {
  if (node == nullptr) return false;
  bool holds = is_loop(node);
  for (const clang::Stmt* child : node->children()) holds = add_holders(child, holders) || holds;
  if (const auto* captured = dyn_cast<clang::CapturedStmt>(node))
    holds = add_holders(captured->getCapturedStmt(), holders) || holds;
  if (holds) holders.insert(node);
  return holds;
}

/// The variable that comes first in the text of `root` among those that `pick` gives.
template <class Pick>
const clang::VarDecl* first_variable(const clang::Stmt* root, const Pick& pick) {
  const clang::VarDecl* found = nullptr;
  // Later operands are visited first.
  for_each_node(root, [&](const clang::Stmt* node, int /*depth*/) {
    if (const clang::VarDecl* variable = pick(node)) found = variable;
  });
  return found;
}

const clang::VarDecl* counter_of(const clang::Stmt* loop) {
  if (const auto* range = dyn_cast<clang::CXXForRangeStmt>(loop)) return range->getLoopVariable();
  const auto changed = [](const clang::Stmt* node) { return named_variable(store_target(node)); };
  const clang::Expr* condition = nullptr;
  if (const auto* counted = dyn_cast<clang::ForStmt>(loop)) {
    if (const auto* declaration = dyn_cast_or_null<clang::DeclStmt>(counted->getInit()))
      return dyn_cast<clang::VarDecl>(*declaration->decl_begin());
    if (const clang::VarDecl* set = first_variable(counted->getInit(), changed)) return set;
    condition = counted->getCond();
  } else {
    const auto* tested_first = dyn_cast<clang::WhileStmt>(loop);
    condition = tested_first != nullptr ? tested_first->getCond()
                                        : llvm::cast<clang::DoStmt>(loop)->getCond();
  }
  std::set<const clang::VarDecl*> changing;
  for_each_node(loop,
                [&](const clang::Stmt* node, int /*depth*/) { changing.insert(changed(node)); });
  return first_variable(condition, [&](const clang::Stmt* node) {
    const clang::VarDecl* variable = named_variable(dyn_cast<clang::DeclRefExpr>(node));
    return changing.contains(variable) ? variable : nullptr;
  });
}

}  // namespace

bool is_loop(const clang::Stmt* node) {
  const auto* tested_last = dyn_cast<clang::DoStmt>(node);
  if (tested_last == nullptr)
    return isa<clang::ForStmt, clang::WhileStmt, clang::CXXForRangeStmt>(node);
  const clang::Expr* condition = tested_last->getCond()->IgnoreParenImpCasts();
  if (const auto* truth = dyn_cast<clang::CXXBoolLiteralExpr>(condition)) return truth->getValue();
  const auto* number = dyn_cast<clang::IntegerLiteral>(condition);
  return number == nullptr || !number->getValue().isZero();
}

bool holds_loop(const clang::Stmt* root) {
  bool found = false;
  for_each_node(root,
                [&](const clang::Stmt* node, int /*depth*/) { found = found || is_loop(node); });
  return found;
}

std::set<const clang::Stmt*> holders_of_loops(const clang::Stmt* root) {
  std::set<const clang::Stmt*> holders;
  add_holders(root, holders);
  return holders;
}

const clang::Stmt* unwrapped(const clang::Stmt* statement) {
  const clang::Stmt::StmtClass kind = statement->getStmtClass();
  if (const auto* captured = dyn_cast<clang::CapturedStmt>(statement))
    return unwrapped(captured->getCapturedStmt());
  const bool is_openmp = kind >= clang::Stmt::firstOMPExecutableDirectiveConstant &&
                         kind <= clang::Stmt::lastOMPExecutableDirectiveConstant;
  const bool is_wrapper = is_openmp || isa<clang::AttributedStmt, clang::LabelStmt>(statement);
  return is_wrapper && !statement->children().empty() ? unwrapped(*statement->child_begin())
                                                      : statement;
}

ir::UnreadLoop unread_loop(const Parsed& parsed, const clang::Stmt* loop) {
  const clang::VarDecl* counter = counter_of(loop);
  const char* keyword = isa<clang::WhileStmt>(loop) ? "while"
                        : isa<clang::DoStmt>(loop)  ? "do"
                                                    : "for";
  const bool is_named = counter != nullptr && counter->getIdentifier() != nullptr;
  return {.counter = is_named ? counter->getNameAsString() : keyword, .where = parsed.where(loop)};
}

}  // namespace lw::frontend
