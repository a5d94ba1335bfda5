#include "frontend/changes.h"

#include "frontend/syntax.h"

namespace lw::frontend {
namespace {

using Names = std::set<const clang::DeclRefExpr*>;

/// Adds the names of the variables that `object` may be.
void add_designated(const clang::Expr* object, Names& names) {
  if (object == nullptr) return;
  object = object->IgnoreParens();
  const auto* cast = dyn_cast<clang::CastExpr>(object);
  const auto* comma = dyn_cast<clang::BinaryOperator>(object);
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(object)) {
    names.insert(name);
  } else if (const auto* choice = dyn_cast<clang::ConditionalOperator>(object)) {
    add_designated(choice->getTrueExpr(), names);
    add_designated(choice->getFalseExpr(), names);
  } else if (cast != nullptr && cast->getCastKind() == clang::CK_NoOp) {
    add_designated(cast->getSubExpr(), names);
  } else if (comma != nullptr && comma->isCommaOp()) {
    add_designated(comma->getRHS(), names);
  }
}

/// Adds the names that `node` reads or stores to, and keeps no reference to.
void add_plain_uses(const clang::Stmt* node, Names& names) {
  add_designated(store_target(node), names);
  const auto* cast = dyn_cast<clang::CastExpr>(node);
  const bool reads = cast != nullptr && (cast->getCastKind() == clang::CK_LValueToRValue ||
                                         cast->getCastKind() == clang::CK_LValueToRValueBitCast ||
                                         cast->getCastKind() == clang::CK_ToVoid);
  const bool takes_all =
      reads || isa<clang::UnaryExprOrTypeTraitExpr, clang::LambdaExpr, clang::CapturedStmt>(node);
  if (!takes_all && !isa<clang::CallExpr, clang::CXXConstructExpr>(node)) return;
  for (const clang::Stmt* child : node->children()) {
    const auto* operand = dyn_cast_or_null<clang::Expr>(child);
    if (operand != nullptr && (takes_all || operand->getType().isConstQualified()))
      add_designated(operand, names);
  }
}

bool is_changeable_scalar(Variable variable) {
  if (variable == nullptr || !variable->hasLocalStorage()) return false;
  const clang::QualType type = variable->getType();
  return !type.isConstQualified() && (type->isArithmeticType() || type->isPointerType());
}

bool is_plain_amount(const clang::Expr* amount) {
  bool is_plain = true;
  for_each_node(amount, [&](const clang::Stmt* node, int /*depth*/) {
    is_plain = is_plain && !isa<clang::ArraySubscriptExpr, clang::CallExpr>(node);
  });
  return is_plain;
}

bool is_step(const clang::Stmt* store, Variable variable) {
  const auto* sum = dyn_cast<clang::BinaryOperator>(store);
  if (sum == nullptr) return true;
  if (sum->getOpcode() == clang::BO_Assign) {
    sum = dyn_cast<clang::BinaryOperator>(sum->getRHS()->IgnoreParenImpCasts());
    return sum != nullptr && sum->isAdditiveOp() && named_variable(sum->getLHS()) == variable &&
           is_plain_amount(sum->getRHS());
  }
  return (sum->getOpcode() == clang::BO_AddAssign || sum->getOpcode() == clang::BO_SubAssign) &&
         is_plain_amount(sum->getRHS());
}

}  // namespace

std::vector<Variable> changed_variables(Statements statements) {
  std::vector<Variable> changed;
  std::set<const clang::Decl*> excluded;
  for (const clang::Stmt* statement : llvm::reverse(statements)) {
    for_each_node(statement, [&](const clang::Stmt* node, int /*depth*/) {
      if (const Variable variable = named_variable(store_target(node))) changed.push_back(variable);
      if (const auto* declarations = dyn_cast<clang::DeclStmt>(node))
        excluded.insert(declarations->decl_begin(), declarations->decl_end());
    });
  }
  std::vector<Variable> distinct;
  for (const Variable variable : llvm::reverse(changed)) {
    if (excluded.insert(variable).second) distinct.push_back(variable);
  }
  return distinct;
}

std::set<Variable> escaping_variables(const clang::Stmt* body) {
  Names all;
  Names plain;
  std::set<Variable> escaping;
  for_each_node(body, [&](const clang::Stmt* node, int /*depth*/) {
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(node)) all.insert(name);
    add_plain_uses(node, plain);
    if (const auto* lambda = dyn_cast<clang::LambdaExpr>(node)) {
      for (const Variable variable : changed_variables({lambda->getBody()})) {
        if (variable->getDeclContext() != lambda->getCallOperator()) escaping.insert(variable);
      }
    }
  });
  for (const clang::DeclRefExpr* name : all) {
    if (!plain.contains(name)) escaping.insert(named_variable(name));
  }
  std::erase_if(escaping, [](Variable variable) { return !is_changeable_scalar(variable); });
  return escaping;
}

bool is_only_stepped(Variable variable, Statements statements) {
  bool result = true;
  for (const clang::Stmt* statement : statements) {
    for_each_node(statement, [&](const clang::Stmt* node, int /*depth*/) {
      if (named_variable(store_target(node)) == variable)
        result = result && is_step(node, variable);
    });
  }
  return result;
}

}  // namespace lw::frontend
