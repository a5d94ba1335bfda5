#include "frontend/reading.h"

#include "frontend/syntax.h"

namespace lw::frontend {
namespace {

/// In nodes of Clang's tree. Every later pass recurses over the IR, which is about as deep.
constexpr int kDeepestTree = 400;

const clang::CompoundStmt& plain_body(const Parsed& parsed, const clang::FunctionDecl& function) {
  const auto* body = dyn_cast<clang::CompoundStmt>(function.getBody());
  if (body == nullptr) parsed.refuse(&function, describe(function.getBody()));
  return *body;
}

}  // namespace

Reading::Reading(const Parsed& file, const clang::FunctionDecl& definition)
    : parsed(file), function(definition), body(plain_body(file, definition)) {
  for_each_node(&body, [&](const clang::Stmt* node, int depth) {
    if (depth > kDeepestTree) {
      parsed.refuse(&function, fmt::format("a function whose statements and expressions nest more "
                                           "than {} deep",
                                           kDeepestTree));
    }
    if (const auto* variable = named_variable(store_target(node))) reassigned.insert(variable);
    const auto* loop = dyn_cast<clang::ForStmt>(node);
    if (loop == nullptr || loop->getInit() == nullptr) return;
    if (const auto* counter = named_variable(store_target(loop->getInit()))) {
      outer_counters.insert(counter);
    }
  });
}

const Binding* Reading::find(const clang::VarDecl* variable) const {
  const auto found = bindings.find(variable);
  return found != bindings.end() ? &found->second : nullptr;
}

void Reading::oblige(const ir::Expr& condition, std::string otherwise) {
  obligations.push_back({last_id + 1, condition, std::move(otherwise)});
}

ir::StmtId Reading::next_id() { return ++last_id; }

void Reading::emit(ir::Block& block, const SourceRange& where, ir::StmtKind node) {
  block.push_back(ir::make_stmt(next_id(), {.where = where}, std::move(node)));
}

}  // namespace lw::frontend
