#include "frontend/constants.h"

#include "frontend/types.h"

namespace lw::frontend {
namespace {

ir::Expr literal(const clang::APValue& value, ir::Type type) {
  if (value.isFloat() && ir::is_float(type)) {
    const llvm::APFloat& real = value.getFloat();
    // The output can spell no other NaN.
    const auto plain_nan = llvm::APFloat::getQNaN(real.getSemantics(), real.isNegative());
    if (real.isNaN() && !real.bitwiseIsEqual(plain_nan)) return {};
    return ir::real(type, real.convertToDouble());
  }
  if (!value.isInt() || ir::is_float(type)) return {};
  const llvm::APSInt& whole = value.getInt();
  return convert(type, ir::integer(ir::Type::I64, whole.extOrTrunc(64).getSExtValue()));
}

ir::Expr evaluate(const Parsed& parsed, const clang::Expr* expr, bool at_compile_time) {
  const std::optional<ir::Type> type = arithmetic_type(parsed.ast(), expr->getType());
  clang::Expr::EvalResult result;
  if (!type || !expr->EvaluateAsRValue(result, parsed.ast(), at_compile_time) ||
      result.HasSideEffects || result.HasUndefinedBehavior) {
    return {};
  }
  return literal(result.Val, *type);
}

}  // namespace

ir::Expr constant_value(const Parsed& parsed, const clang::Expr* expr) {
  // `std::is_constant_evaluated` can make the two differ.
  const ir::Expr value = evaluate(parsed, expr, false);
  return ir::same(value, evaluate(parsed, expr, true)) ? value : ir::Expr();
}

ir::Expr constant_value(const Parsed& parsed, const clang::VarDecl* variable) {
  const std::optional<ir::Type> type = arithmetic_type(parsed.ast(), variable->getType());
  if (!type || !variable->getType().isConstQualified() || !variable->hasInit() ||
      !variable->hasConstantInitialization()) {
    return {};
  }
  const clang::APValue* value = variable->evaluateValue();
  return value != nullptr ? literal(*value, *type) : ir::Expr();
}

}  // namespace lw::frontend
