#include "frontend/assertions.h"

#include <llvm/Support/SaveAndRestore.h>

#include "frontend/annotations.h"
#include "frontend/constants.h"
#include "frontend/expressions.h"
#include "frontend/syntax.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

struct Assert {
  const clang::Expr* condition = nullptr;  ///< Null if the statement is no assert.
  bool is_active = false;
};

/// The macro's forms all lead with `condition ? a : b`, perhaps under `sizeof`.
Assert as_assert(const Parsed& parsed, const clang::Stmt* statement) {
  const clang::SourceManager& sources = parsed.sources();
  const auto* expr = dyn_cast<clang::Expr>(statement);
  const clang::SourceLocation begin = statement->getBeginLoc();
  if (expr == nullptr || !begin.isMacroID() || !sources.isInSystemMacro(begin) ||
      clang::Lexer::getImmediateMacroName(begin, sources, parsed.ast().getLangOpts()) != "assert") {
    return {};
  }
  expr = expr->IgnoreImplicit()->IgnoreParenCasts();
  const auto* comma = dyn_cast<clang::BinaryOperator>(expr);
  if (comma != nullptr && !comma->isCommaOp()) return {};
  if (comma != nullptr) expr = comma->getLHS()->IgnoreParenCasts();
  const auto* size = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(expr);
  if (size != nullptr && !size->isArgumentType()) expr = size->getArgumentExpr()->IgnoreParens();
  const auto* choice = dyn_cast<clang::ConditionalOperator>(expr);
  if (choice == nullptr) return {};
  return {choice->getCond(), size == nullptr || comma != nullptr};
}

/// Leaves out strings, as in `assert(n > 0 && "empty")`.
void add_conjuncts(const clang::Expr* condition, std::vector<const clang::Expr*>& parts) {
  const clang::Expr* bare = condition->IgnoreParenImpCasts();
  if (const auto* cast = dyn_cast<clang::CXXStaticCastExpr>(bare);
      cast != nullptr && cast->getType()->isBooleanType()) {
    return add_conjuncts(cast->getSubExpr(), parts);
  }
  const auto* both = dyn_cast<clang::BinaryOperator>(bare);
  if (both != nullptr && both->getOpcode() == clang::BO_LAnd) {
    add_conjuncts(both->getLHS(), parts);
    add_conjuncts(both->getRHS(), parts);
  } else if (!isa<clang::StringLiteral>(bare)) {
    parts.push_back(condition);
  }
}

std::vector<const clang::Expr*> conjuncts_of(const clang::Expr* condition) {
  std::vector<const clang::Expr*> parts;
  add_conjuncts(condition, parts);
  return parts;
}

bool mentions_any(const clang::Expr* expr, const std::set<const clang::Decl*>& variables) {
  bool found = false;
  for_each_node(expr, [&](const clang::Stmt* node, int /*depth*/) {
    const auto* name = dyn_cast<clang::DeclRefExpr>(node);
    found = found || (name != nullptr && variables.contains(name->getDecl()));
  });
  return found;
}

bool tests_a_pointer(const clang::Expr* condition) {
  condition = condition->IgnoreParenImpCasts();
  if (const auto* test = dyn_cast<clang::BinaryOperator>(condition)) condition = test->getLHS();
  return !condition->getType()->isArithmeticType() && !condition->getType()->isEnumeralType();
}

/// Null unless it is a condition on the parameters.
ir::Expr as_fact(Reading& reading, const clang::Expr* condition) {
  if (tests_a_pointer(condition)) return {};
  const std::size_t obligations = reading.obligations.size();
  try {
    const ir::Expr fact = read_condition(reading, condition);
    if (ir::is_invariant(fact) && !ir::constant(fact) && reading.obligations.size() == obligations)
      return fact;
  } catch (const Failure& failure) {
    if (failure.diagnostic.problem != Problem::Unsupported) throw;
  }
  reading.obligations.resize(obligations);
  return {};
}

}  // namespace

std::vector<const clang::Stmt*> entry_asserts(const Parsed& parsed,
                                              const clang::CompoundStmt& body) {
  std::vector<const clang::Stmt*> found;
  std::set<const clang::Decl*> locals;
  for (const clang::Stmt* statement : body.body()) {
    if (const auto* declarations = dyn_cast<clang::DeclStmt>(statement)) {
      for (const clang::Decl* declaration : declarations->decls()) {
        const auto* variable = dyn_cast<clang::VarDecl>(declaration);
        if (variable == nullptr || constant_value(parsed, variable)) continue;
        if (variable->hasInit() && variable->getInit()->HasSideEffects(parsed.ast())) return found;
        locals.insert(variable);
      }
    } else if (const clang::Expr* condition = as_assert(parsed, statement).condition) {
      if (condition->HasSideEffects(parsed.ast())) return found;
      if (!mentions_any(condition, locals)) found.push_back(statement);
    } else if (annotation_call(statement) == nullptr && !isa<clang::NullStmt>(statement)) {
      break;
    }
  }
  return found;
}

std::vector<ir::Fact> asserted_facts(Reading& reading) {
  std::vector<ir::Fact> facts;
  for (const clang::Stmt* statement : entry_asserts(reading.parsed, reading.body)) {
    for (const clang::Expr* part : conjuncts_of(as_assert(reading.parsed, statement).condition)) {
      if (ir::Expr fact = as_fact(reading, part))
        facts.push_back({std::move(fact), reading.parsed.where(statement)});
    }
  }
  return facts;
}

bool read_assert(Reading& reading, const clang::Stmt* statement, ir::Block& block) {
  const Assert check = as_assert(reading.parsed, statement);
  if (check.condition == nullptr) return false;
  if (!check.is_active ||
      llvm::is_contained(entry_asserts(reading.parsed, reading.body), statement))
    return true;

  const auto refuse = [&] {
    reading.parsed.refuse(statement, "an 'assert' that depends on memory or on pointers",
                          "compile with -DNDEBUG, or move it out of the loops");
  };
  const llvm::SaveAndRestore<ir::Block*> no_statements(reading.prefix, nullptr);
  std::vector<ir::Expr> parts;
  for (const clang::Expr* part : conjuncts_of(check.condition)) {
    if (tests_a_pointer(part)) refuse();
    parts.push_back(read_condition(reading, part));
    if (ir::reads_memory(parts.back())) refuse();
  }
  reading.oblige(ir::all_of(parts), "cannot read an 'assert' that may fail; compile with -DNDEBUG");
  // The obligation needs a statement, which `checker::prepare` removes.
  reading.emit(block, reading.parsed.where(statement), ir::If{ir::boolean(true)});
  return true;
}

}  // namespace lw::frontend
