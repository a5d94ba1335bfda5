#include "frontend/local_lambdas.h"

#include "frontend/syntax.h"

namespace lw::frontend {

const clang::LambdaExpr* lambda_in(const clang::VarDecl* variable) {
  if (variable == nullptr || isa<clang::ParmVarDecl>(variable) || !variable->hasInit() ||
      variable->getType()->getAsCXXRecordDecl() == nullptr) {
    return nullptr;
  }
  const auto* lambda =
      dyn_cast<clang::LambdaExpr>(variable->getInit()->IgnoreUnlessSpelledInSource());
  return lambda != nullptr && lambda->getLambdaClass() == variable->getType()->getAsCXXRecordDecl()
             ? lambda
             : nullptr;
}

const clang::VarDecl* called_lambda(const clang::Expr* expr) {
  const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(expr);
  if (call == nullptr || call->getOperator() != clang::OO_Call) return nullptr;
  const clang::VarDecl* variable = named_variable(call->getArg(0));
  return lambda_in(variable) != nullptr ? variable : nullptr;
}

}  // namespace lw::frontend
