#include "frontend/halves.h"

#include "frontend/constants.h"
#include "frontend/types.h"
#include "ir/scalar.h"

namespace lw::frontend {
namespace {

bool is_exact_as(ir::Type half, const Parsed& parsed, const clang::Expr* whole) {
  const ir::Expr value = constant_value(parsed, whole);
  if (!value) return parsed.ast().getTypeSize(whole->getType()) == 8;
  const auto exact = static_cast<double>(ir::literal(value).integer);
  return ir::rounded(exact, half) == exact;
}

bool may_be_unrounded(const Parsed& parsed, const clang::Expr* expr) {
  expr = expr->IgnoreParens();
  const std::optional<ir::Type> type = arithmetic_type(parsed.ast(), expr->getType());
  if (!type || !ir::is_half(*type)) return false;
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(expr))
    return binary->isAdditiveOp() || binary->isMultiplicativeOp();
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(expr))
    return unary->isArithmeticOp() && may_be_unrounded(parsed, unary->getSubExpr());
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(expr)) {
    return may_be_unrounded(parsed, choice->getTrueExpr()) ||
           may_be_unrounded(parsed, choice->getFalseExpr());
  }
  if (const auto* literal = dyn_cast<clang::FloatingLiteral>(expr)) return !literal->isExact();
  const auto* cast = dyn_cast<clang::ImplicitCastExpr>(expr);
  if (cast == nullptr || cast->isPartOfExplicitCast()) return false;
  return cast->getCastKind() == clang::CK_IntegralToFloating
             ? !is_exact_as(*type, parsed, cast->getSubExpr())
             : may_be_unrounded(parsed, cast->getSubExpr());
}

}  // namespace

void refuse_excess_precision(const Parsed& parsed, const clang::Expr* operand) {
  if (!may_be_unrounded(parsed, operand)) return;
  parsed.refuse(operand, "a half-float value that some compilers round here and others do not",
                "cast its operands to float, or cast it to its own type");
}

}  // namespace lw::frontend
