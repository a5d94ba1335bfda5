#include "frontend/crossings.h"

#include "frontend/syntax.h"

namespace lw::frontend {
namespace {

struct Found {
  std::vector<const clang::Stmt*> leaving;  ///< And the cases of a `switch` that lies outside.
  std::vector<const clang::GotoStmt*> gotos;
  std::vector<const clang::LabelStmt*> labels;
};

void collect(const clang::Stmt* node, bool in_loop, bool in_switch, Found& found) {
  if (node == nullptr || isa<clang::LambdaExpr>(node)) return;
  if (isa<clang::ReturnStmt, clang::IndirectGotoStmt>(node) ||
      (isa<clang::ContinueStmt>(node) && !in_loop) ||
      (isa<clang::BreakStmt>(node) && !in_loop && !in_switch) ||
      (isa<clang::SwitchCase>(node) && !in_switch)) {
    found.leaving.push_back(node);
  }
  if (const auto* jump = dyn_cast<clang::GotoStmt>(node)) found.gotos.push_back(jump);
  if (const auto* label = dyn_cast<clang::LabelStmt>(node)) found.labels.push_back(label);
  in_loop =
      in_loop || isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::CXXForRangeStmt>(node);
  in_switch = in_switch || isa<clang::SwitchStmt>(node);
  if (const auto* captured = dyn_cast<clang::CapturedStmt>(node))
    collect(captured->getCapturedStmt(), in_loop, in_switch, found);
  for (const clang::Stmt* child : node->children()) collect(child, in_loop, in_switch, found);
}

const char* keyword(const clang::Stmt* jump) {
  return isa<clang::ReturnStmt>(jump)     ? "return"
         : isa<clang::BreakStmt>(jump)    ? "break"
         : isa<clang::ContinueStmt>(jump) ? "continue"
                                          : "goto";
}

}  // namespace

Crossings::Crossings(const FunctionText& text) : text_(text) {
  for_each_node(text.function.getBody(), [&](const clang::Stmt* node, int /*depth*/) {
    if (const auto* jump = dyn_cast<clang::GotoStmt>(node)) ++references_[jump->getLabel()];
    if (const auto* address = dyn_cast<clang::AddrLabelExpr>(node))
      ++references_[address->getLabel()];
  });
}

std::vector<Diagnostic> Crossings::of(llvm::ArrayRef<const clang::Stmt*> statements) const {
  Found found;
  for (const clang::Stmt* statement : statements) collect(statement, false, false, found);
  for (const clang::GotoStmt* jump : found.gotos) {
    if (!llvm::is_contained(found.labels, jump->getLabel()->getStmt()))
      found.leaving.push_back(jump);
  }
  for (const clang::LabelStmt* label : found.labels) {
    const auto all = references_.find(label->getDecl());
    const auto inside = llvm::count_if(found.gotos, [&](const clang::GotoStmt* jump) {
      return jump->getLabel() == label->getDecl();
    });
    if ((all != references_.end() && all->second > inside) ||
        text_.directives.unseen_words().contains(label->getName())) {
      found.leaving.push_back(label);
    }
  }
  std::vector<Diagnostic> refusals;
  refusals.reserve(found.leaving.size());
  for (const clang::Stmt* node : found.leaving) {
    refusals.push_back(
        {.problem = Problem::Unsupported,
         .message = isa<clang::LabelStmt, clang::SwitchCase>(node)
                        ? "cannot read a label that is jumped to from outside the region"
                        : fmt::format("cannot read a '{}' that leaves the region", keyword(node)),
         .where = text_.parsed.where(node->getBeginLoc())});
  }
  return refusals;
}

}  // namespace lw::frontend
