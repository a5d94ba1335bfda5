#include "frontend/vectors/operators.h"

#include "frontend/expressions.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "frontend/vectors/demands.h"
#include "frontend/vectors/expressions.h"
#include "frontend/vectors/lane_loops.h"
#include "frontend/vectors/layout.h"

namespace lw::frontend {
namespace {

using ir::Expr;
using ir::OpKind;
using ir::Type;

Type element_of(const Reading& reading, clang::QualType vector) {
  const clang::ASTContext& ast = reading.parsed.ast();
  return arithmetic_type(ast, lane_type(ast, vector)).value();
}

/// In the lanes of its C type.
Vector read_typed(Reading& reading, const clang::Expr* expr) {
  const Vector value = read_vector(reading, expr);
  return in_lanes(reading, value, element_of(reading, expr->getType()), expr);
}

Expr applied(OpKind kind, std::vector<Expr> operands) {
  const Type type = operands[0].type();
  const bool wraps = ir::is_integer(type) && (kind <= OpKind::Mul || kind == OpKind::Shl);
  for (Expr& operand : operands)
    operand = folded(ir::cast(wraps ? ir::unsigned_twin(promoted(type)) : promoted(type), operand));
  const Expr result = folded(ir::op(kind, std::move(operands)));
  return ir::is_comparison(kind) ? result : folded(ir::cast(type, result));
}

std::optional<OpKind> kind_of(clang::BinaryOperatorKind opcode) {
  constexpr std::pair<clang::BinaryOperatorKind, OpKind> kComparisons[] = {
      {clang::BO_LT, OpKind::Lt}, {clang::BO_LE, OpKind::Le}, {clang::BO_GT, OpKind::Gt},
      {clang::BO_GE, OpKind::Ge}, {clang::BO_EQ, OpKind::Eq}, {clang::BO_NE, OpKind::Ne}};
  for (const auto& [code, kind] : kComparisons) {
    if (code == opcode) return kind;
  }
  return arithmetic_kind(opcode);
}

Vector read_shuffle(Reading& reading, const clang::ShuffleVectorExpr* shuffle) {
  if (shuffle->getNumSubExprs() < 3) reading.parsed.refuse(shuffle, "a shuffle by a vector");
  std::vector<Expr> both;
  for (const unsigned side : {0U, 1U})
    llvm::append_range(
        both, made_cheap(reading, read_typed(reading, shuffle->getExpr(side)), shuffle).lanes);
  Vector result;
  for (unsigned lane = 0; lane + 2 < shuffle->getNumSubExprs(); ++lane) {
    const std::uint64_t from =
        shuffle->getExpr(lane + 2)->EvaluateKnownConstInt(reading.parsed.ast()).getLimitedValue();
    result.lanes.push_back(from < both.size()
                               ? both[from]
                               : undefined_lane(reading, number(both[0].type(), 0), shuffle));
  }
  return result;
}

}  // namespace

std::optional<Vector> read_operation(Reading& reading, const clang::Expr* expr) {
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(expr)) {
    const Vector left = read_vector_operand(reading, binary->getLHS(), binary->getType());
    return apply_operator(reading, binary, left,
                          read_vector_operand(reading, binary->getRHS(), binary->getType()));
  }
  if (const auto* shuffle = dyn_cast<clang::ShuffleVectorExpr>(expr))
    return read_shuffle(reading, shuffle);
  if (const auto* conversion = dyn_cast<clang::ConvertVectorExpr>(expr)) {
    Vector value = read_typed(reading, conversion->getSrcExpr());
    for (Expr& lane : value.lanes) lane = convert(element_of(reading, expr->getType()), lane);
    return Vector{value.lanes};
  }
  const auto* unary = dyn_cast<clang::UnaryOperator>(expr);
  if (unary == nullptr ||
      !llvm::is_contained({clang::UO_Plus, clang::UO_Minus, clang::UO_Not}, unary->getOpcode()))
    return {};
  Vector value = read_typed(reading, unary->getSubExpr());
  if (unary->getOpcode() == clang::UO_Plus) return value;
  for (Expr& lane : value.lanes)
    lane = applied(unary->getOpcode() == clang::UO_Minus ? OpKind::Neg : OpKind::BitNot, {lane});
  return Vector{value.lanes};
}

Vector apply_operator(Reading& reading, const clang::BinaryOperator* binary, const Vector& left,
                      const Vector& right) {
  const std::optional<OpKind> kind = kind_of(binary->getOpcode());
  const clang::QualType own = binary->getLHS()->getType();
  const clang::QualType other = binary->getRHS()->getType();
  const Type type = element_of(reading, own->isVectorType() ? own : other);
  const bool is_shift = kind == OpKind::Shl || kind == OpKind::Shr;
  // Compilers differ on lanes of two types, and on where they round half floats.
  const Type second = is_vector_data(other) ? element_of(reading, other) : type;
  if (!kind || ir::is_half(type) || left.bytes() != right.bytes() ||
      (second != type && !(is_shift && ir::bytes(second) == ir::bytes(type)))) {
    reading.parsed.refuse(binary, describe(binary));
  }
  Vector result = in_lanes(reading, left, type, binary);
  const Vector operand = in_lanes(reading, right, type, binary);
  for (auto&& [a, b] : llvm::zip_equal(result.lanes, operand.lanes)) {
    a = applied(*kind, {a, b});
    if (!ir::is_comparison(*kind)) continue;
    const Type mask = element_of(reading, binary->getType());
    a = folded(ir::select(a, number(mask, -1), number(mask, 0)));
  }
  return {result.lanes};
}

Vector read_vector_operand(Reading& reading, const clang::Expr* side, clang::QualType type) {
  if (is_vector_data(side->getType())) return read_vector(reading, side);
  // Clang gives the distance of a shift a vector type of its own.
  const auto* splat = dyn_cast<clang::ImplicitCastExpr>(side);
  const bool is_splat = splat != nullptr && splat->getCastKind() == clang::CK_VectorSplat;
  return read_splat(reading, is_splat ? splat->getSubExpr() : side, type);
}

Vector read_splat(Reading& reading, const clang::Expr* scalar, clang::QualType type) {
  Expr value = convert(element_of(reading, type), read_value(reading, scalar));
  if (!is_cheap(value)) value = saved(reading, value, scalar);
  return {std::vector(type->castAs<clang::VectorType>()->getNumElements(), value)};
}

Vector read_lane_choice(Reading& reading, const clang::ConditionalOperator* choice) {
  const Vector mask = read_typed(reading, choice->getCond());
  Vector result = made_cheap(reading, read_typed(reading, choice->getTrueExpr()), choice);
  const Vector otherwise = made_cheap(reading, read_typed(reading, choice->getFalseExpr()), choice);
  for (auto&& [test, a, b] : llvm::zip_equal(mask.lanes, result.lanes, otherwise.lanes))
    a = folded(ir::select(applied(OpKind::Ne, {test, number(test.type(), 0)}), a, b));
  return {result.lanes};
}

}  // namespace lw::frontend
