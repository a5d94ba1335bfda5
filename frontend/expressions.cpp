#include "frontend/expressions.h"

#include <llvm/Support/SaveAndRestore.h>

#include "frontend/algorithms.h"
#include "frontend/calls.h"
#include "frontend/constants.h"
#include "frontend/globals.h"
#include "frontend/halves.h"
#include "frontend/places.h"
#include "frontend/pointer_relations.h"
#include "frontend/side_effects.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "frontend/vectors/expressions.h"
#include "ir/index_form.h"
#include "ir/simplify.h"

namespace lw::frontend {
namespace {

using ir::OpKind;

ir::Expr widened(const ir::Expr& value) {
  return ir::is_half(value.type()) ? convert(ir::Type::F32, value) : value;
}

/// Folds integer arithmetic on constants, such as `1 << 10`. Floating point stays as written.
ir::Expr operation(Reading& reading, const clang::Expr* expr, OpKind kind,
                   std::vector<ir::Expr> operands) {
  if (llvm::all_of(operands, [](const ir::Expr& e) { return e.as<ir::Int>() != nullptr; })) {
    if (ir::Expr folded = constant_value(reading.parsed, expr)) return folded;
  }
  return ir::op(kind, std::move(operands));
}

std::optional<OpKind> comparison_kind(clang::BinaryOperatorKind opcode) {
  switch (opcode) {
    case clang::BO_LT: return OpKind::Lt;
    case clang::BO_LE: return OpKind::Le;
    case clang::BO_GT: return OpKind::Gt;
    case clang::BO_GE: return OpKind::Ge;
    case clang::BO_EQ: return OpKind::Eq;
    case clang::BO_NE: return OpKind::Ne;
    default: return {};
  }
}

ir::Expr read_binary(Reading& reading, const clang::BinaryOperator* binary) {
  if (binary->isLogicalOp()) {
    const ir::Expr left = read_condition(reading, binary->getLHS());
    const llvm::SaveAndRestore<ir::Block*> lazy(reading.prefix, nullptr);
    return ir::op(binary->getOpcode() == clang::BO_LAnd ? OpKind::And : OpKind::Or,
                  {left, read_condition(reading, binary->getRHS())});
  }
  std::optional<OpKind> kind = comparison_kind(binary->getOpcode());
  if (!kind) kind = arithmetic_kind(binary->getOpcode());
  if (!kind || binary->isAssignmentOp()) reading.parsed.refuse(binary, describe(binary));
  if (binary->getLHS()->getType()->isPointerType()) return relate_pointers(reading, binary, *kind);
  return operation(
      reading, binary, *kind,
      {read_operand(reading, binary->getLHS()), read_operand(reading, binary->getRHS())});
}

ir::Expr read_unary(Reading& reading, const clang::UnaryOperator* unary) {
  const clang::Expr* operand = unary->getSubExpr();
  switch (unary->getOpcode()) {
    case clang::UO_Plus: return read_value(reading, operand);
    case clang::UO_Minus: {
      const ir::Expr value = read_value(reading, operand);
      if (const auto* real = value.as<ir::Real>()) return ir::real(value.type(), -real->value);
      return operation(reading, unary, OpKind::Neg, {widened(value)});
    }
    case clang::UO_Not:
      return operation(reading, unary, OpKind::BitNot, {read_value(reading, operand)});
    case clang::UO_LNot:
      return operation(reading, unary, OpKind::Not, {read_condition(reading, operand)});
    case clang::UO_Deref: return read_stored(reading, unary);
    default: reading.parsed.refuse(unary, describe(unary));
  }
}

ir::Expr read_converted(Reading& reading, const clang::CastExpr* cast) {
  switch (cast->getCastKind()) {
    case clang::CK_LValueToRValue:
    case clang::CK_NoOp:
    case clang::CK_IntegralCast:
    case clang::CK_IntegralToBoolean:
    case clang::CK_IntegralToFloating:
    case clang::CK_FloatingToIntegral:
    case clang::CK_FloatingToBoolean:
    case clang::CK_FloatingCast: break;
    case clang::CK_LValueToRValueBitCast: return read_bit_cast(reading, cast, cast->getSubExpr());
    default: reading.parsed.refuse(cast, describe(cast));
  }
  const ir::Expr value = read_value(reading, cast->getSubExpr());
  if (value.type() != type_of(reading.parsed, cast))
    refuse_excess_precision(reading.parsed, cast->getSubExpr());
  return value;
}

/// The variable that a name or a chain of subscripts starts from, or null.
const clang::VarDecl* root_variable(const clang::Expr* expr) {
  while (const auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(expr)) {
    expr = subscript->getBase()->IgnoreParenImpCasts();
  }
  return named_variable(expr);
}

ir::Expr read_named(Reading& reading, const clang::Expr* expr) {
  const clang::VarDecl* variable = root_variable(expr);
  if (reading.find(variable) == nullptr || variable->isFileVarDecl()) {
    if (ir::Expr value = constant_value(reading.parsed, expr)) return value;
  }
  const auto* folded = std::get_if<Folded>(binding_of(reading, variable));
  if (folded != nullptr && isa<clang::DeclRefExpr>(expr)) return folded->value;
  return read_stored(reading, expr);
}

/// The value before the conversion, if any, that the node itself stands for.
ir::Expr read_node(Reading& reading, const clang::Expr* expr, ir::Type type) {
  if (is_effect(expr)) return read_effect_value(reading, expr);
  if (ir::Expr value = read_from_vector(reading, expr)) return value;
  if (ir::Expr value = read_folding_call(reading, expr)) return value;
  if (ir::Expr value = read_path_value(reading, expr)) return value;
  if (const auto* cast = dyn_cast<clang::CastExpr>(expr)) return read_converted(reading, cast);
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(expr)) {
    return read_binary(reading, binary);
  }
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(expr)) return read_unary(reading, unary);
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(expr)) {
    const ir::Expr condition = read_condition(reading, choice->getCond());
    const llvm::SaveAndRestore<ir::Block*> lazy(reading.prefix, nullptr);
    return ir::op(OpKind::Select,
                  {condition, convert(type, read_value(reading, choice->getTrueExpr())),
                   convert(type, read_value(reading, choice->getFalseExpr()))});
  }
  if (isa<clang::DeclRefExpr, clang::ArraySubscriptExpr>(expr)) return read_named(reading, expr);
  if (is_lane(expr)) return read_element(reading, expr);
  if (const auto* call = dyn_cast<clang::CallExpr>(expr)) return read_call(reading, call);

  if (const auto* cleaned = dyn_cast<clang::ExprWithCleanups>(expr)) {
    return read_value(reading, cleaned->getSubExpr());
  }
  if (const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(expr)) {
    return read_value(reading, temporary->getSubExpr());
  }
  if (const auto* braces = dyn_cast<clang::InitListExpr>(expr)) {
    return braces->getNumInits() == 0 ? number(type, 0) : read_value(reading, braces->getInit(0));
  }
  if (isa<clang::IntegerLiteral, clang::FloatingLiteral, clang::CharacterLiteral,
          clang::CXXBoolLiteralExpr, clang::UnaryExprOrTypeTraitExpr, clang::ConstantExpr,
          clang::SubstNonTypeTemplateParmExpr, clang::CXXScalarValueInitExpr,
          clang::ImplicitValueInitExpr, clang::MemberExpr, clang::OffsetOfExpr>(expr)) {
    if (ir::Expr value = constant_value(reading.parsed, expr)) return value;
  }
  reading.parsed.refuse(expr, describe(expr));
}

}  // namespace

ir::Expr read_value(Reading& reading, const clang::Expr* expr) {
  expr = expr->IgnoreParens();
  const ir::Type type = type_of(reading.parsed, expr);
  return convert(type, read_node(reading, expr, type));
}

ir::Expr read_operand(Reading& reading, const clang::Expr* expr) {
  refuse_excess_precision(reading.parsed, expr);
  return widened(read_value(reading, expr));
}

ir::Expr read_whole_value(Reading& reading, const clang::Expr* expr) {
  const llvm::SaveAndRestore whole(reading.whole_value, expr->IgnoreParenCasts());
  return read_value(reading, expr);
}

ir::Expr read_index(Reading& reading, const clang::Expr* expr) {
  ir::Expr value = read_value(reading, expr);
  if (ir::is_float(value.type())) reading.parsed.refuse(expr, "a size that is not an integer");
  if (value.type() == ir::Type::Bool) value = convert(ir::Type::I32, value);
  return ir::simplify(ir::as_index(value));
}

ir::Expr read_condition(Reading& reading, const clang::Expr* expr) {
  ir::Expr value = expr->getType()->isPointerType() ? read_path_value(reading, expr)
                                                    : read_sign_test(reading, expr);
  if (!value) value = convert(ir::Type::Bool, read_operand(reading, expr));
  return ir::simplify(ir::with_index_arithmetic(value));
}

std::optional<OpKind> arithmetic_kind(clang::BinaryOperatorKind opcode) {
  if (clang::BinaryOperator::isCompoundAssignmentOp(opcode)) {
    opcode = clang::BinaryOperator::getOpForCompoundAssignment(opcode);
  }
  switch (opcode) {
    case clang::BO_Add: return OpKind::Add;
    case clang::BO_Sub: return OpKind::Sub;
    case clang::BO_Mul: return OpKind::Mul;
    case clang::BO_Div: return OpKind::Div;
    case clang::BO_Rem: return OpKind::Rem;
    case clang::BO_And: return OpKind::BitAnd;
    case clang::BO_Or: return OpKind::BitOr;
    case clang::BO_Xor: return OpKind::BitXor;
    case clang::BO_Shl: return OpKind::Shl;
    case clang::BO_Shr: return OpKind::Shr;
    default: return {};
  }
}

}  // namespace lw::frontend
