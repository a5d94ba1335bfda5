#include "frontend/reading.h"

#include "frontend/changes.h"
#include "frontend/objects.h"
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

void check_depth(const Reading& reading) {
  if (reading.depth <= kDeepestTree) return;
  reading.parsed.refuse(
      &reading.function,
      fmt::format("a function whose statements and expressions nest more than {} deep",
                  kDeepestTree));
}

}  // namespace

Reading::Reading(const Parsed& file, const clang::FunctionDecl& definition)
    : Reading(file, definition, plain_body(file, definition)) {}

Reading::Reading(const Parsed& file, const clang::FunctionDecl& definition,
                 const clang::CompoundStmt& statements)
    : parsed(file), function(definition), body(statements) {
  objects = std::make_shared<Objects>();
  depth = survey(&body);
  check_depth(*this);
}

int Reading::survey(const clang::Stmt* statements) {
  int deepest = 0;
  for_each_node(statements, [&](const clang::Stmt* node, int level) {
    deepest = std::max(deepest, level);
    if (const auto* variable = named_variable(store_target(node))) reassigned.insert(variable);
    const auto* loop = dyn_cast<clang::ForStmt>(node);
    if (loop == nullptr || loop->getInit() == nullptr) return;
    if (const auto* counter = named_variable(store_target(loop->getInit()))) {
      outer_counters.insert(counter);
    }
  });
  for (const Variable variable : escaping_variables(statements)) {
    flow.escaped.insert(variable);
    if (!variable->getType()->isPointerType()) reassigned.insert(variable);
  }
  return deepest;
}

const Binding* Reading::find(const clang::VarDecl* variable) const {
  if (unreadable.contains(variable)) throw Failure(unreadable.at(variable));
  const auto found = bindings.find(variable);
  return found != bindings.end() ? &found->second : nullptr;
}

void Reading::oblige(const ir::Expr& condition, std::string otherwise) {
  obligations.push_back({last_id + 1, condition, std::move(otherwise)});
}

ir::StmtId Reading::next_id() { return ++last_id; }

ir::Origin Reading::origin(const SourceRange& where) {
  ir::Origin result{.where = where};
  for (const clang::FunctionDecl* helper : helpers)
    result.expanded_from.push_back(helper->getQualifiedNameAsString());
  for (std::string& name : std::exchange(dissolved, {})) {
    if (!llvm::is_contained(result.expanded_from, name))
      result.expanded_from.push_back(std::move(name));
  }
  return result;
}

void Reading::emit(ir::Block& block, const SourceRange& where, ir::StmtKind node) {
  block.push_back(ir::make_stmt(next_id(), origin(where), std::move(node)));
}

Deeper::Deeper(Reading& reading, int levels) : reading_(reading), levels_(levels) {
  reading.depth += levels;
  check_depth(reading);
}

}  // namespace lw::frontend
