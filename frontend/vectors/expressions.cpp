#include "frontend/vectors/expressions.h"

#include <llvm/Support/SaveAndRestore.h>

#include "frontend/accessors.h"
#include "frontend/calls.h"
#include "frontend/constants.h"
#include "frontend/expressions.h"
#include "frontend/places.h"
#include "frontend/side_effects.h"
#include "frontend/statements.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "frontend/vectors/intrinsics.h"
#include "frontend/vectors/operators.h"
#include "frontend/vectors/storage.h"
#include "frontend/vectors/use.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

using ir::Expr;
using ir::Type;

/// In one initialiser.
constexpr std::size_t kMostBytes = 1 << 14;

std::optional<IntrinsicCall> as_intrinsic(const Reading& reading, const clang::Expr* expr) {
  if (!reading.is_kernel || !reading.parsed.catalog) return {};
  return reading.parsed.catalog->as_intrinsic(reading.parsed, expr);
}

/// What a macro of the compiler's expands to is refused under that macro's name.
void refuse_unknown_macro(const Reading& reading, const clang::Expr* expr) {
  const Parsed& parsed = reading.parsed;
  std::string name;
  for (clang::SourceLocation place = expr->getBeginLoc();
       place.isMacroID() && is_the_compilers(parsed, place);) {
    if (parsed.sources().isMacroArgExpansion(place)) {
      place = parsed.sources().getImmediateSpellingLoc(place);
      continue;
    }
    name = clang::Lexer::getImmediateMacroName(place, parsed.sources(), parsed.ast().getLangOpts());
    place = parsed.sources().getImmediateExpansionRange(place).getBegin();
  }
  if (!name.empty() && parsed.catalog) parsed.catalog->refuse_unknown(parsed, expr, name);
}

/// Its parts, followed by zeros.
Vector read_list(Reading& reading, const clang::Expr* whole,
                 llvm::ArrayRef<const clang::Expr*> parts) {
  const clang::ASTContext& ast = reading.parsed.ast();
  const std::size_t size = size_of(ast, whole->getType());
  if (size > kMostBytes) reading.parsed.refuse(whole, "an initialiser for so many vectors");
  std::optional<Type> type;
  std::vector<Expr> numbers;
  for (const clang::Expr* part : parts) {
    const auto* braces = dyn_cast<clang::InitListExpr>(part);
    const Vector value = part->getType()->isArithmeticType() ? Vector{{read_value(reading, part)}}
                         : is_vector_data(part->getType())   ? read_vector(reading, part)
                         : braces != nullptr ? read_list(reading, part, braces->inits())
                         : isa<clang::ImplicitValueInitExpr>(part) ? read_list(reading, part, {})
                                                                   : Vector();
    if (value.lanes.empty()) reading.parsed.refuse(part, describe(part));
    if (!type && !value.is_typeless) type = value.type();
    llvm::append_range(numbers, value.lanes);
  }
  std::vector<Byte> bytes = bytes_of(numbers);
  bytes.resize(size, {number(Type::U8, 0)});
  const Type declared = arithmetic_type(ast, lane_type(ast, whole->getType())).value();
  return {from_bytes(bytes, type.value_or(declared)).lanes, !type};
}

/// The two sides of an assignment to vectors; nulls for anything else.
std::pair<const clang::Expr*, const clang::Expr*> sides_of(const clang::Expr* expr) {
  if (!is_vector_data(expr->getType())) return {};
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(expr);
      binary && binary->isAssignmentOp())
    return {binary->getLHS(), binary->getRHS()};
  const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(expr);
  if (call == nullptr || call->getOperator() != clang::OO_Equal ||
      call->getDirectCallee() == nullptr || !call->getDirectCallee()->isTrivial()) {
    return {};
  }
  return {call->getArg(0), call->getArg(1)};
}

Place read_assignment(Reading& reading, const clang::Expr* assignment) {
  const auto [target, source] = sides_of(assignment);
  prefix_of(reading, assignment);
  Vector value = read_vector_operand(reading, source, target->getType());
  // C++ evaluates the right side first.
  if (target->HasSideEffects(reading.parsed.ast())) value = saved(reading, value, source);
  const Place place = read_place(reading, target);
  if (const auto* update = dyn_cast<clang::CompoundAssignOperator>(assignment))
    value = apply_operator(reading, update, load_vectors(reading, place, target), value);
  return assign_vectors(reading, assignment, target, place, value);
}

Vector read_cast(Reading& reading, const clang::CastExpr* cast) {
  const clang::Expr* operand = cast->getSubExpr();
  if (cast->getCastKind() == clang::CK_VectorSplat)
    return read_splat(reading, operand, cast->getType());
  const bool keeps_bits = llvm::is_contained(
      {clang::CK_NoOp, clang::CK_LValueToRValue, clang::CK_BitCast, clang::CK_LValueToRValueBitCast,
       clang::CK_LValueBitCast, clang::CK_ConstructorConversion},
      cast->getCastKind());
  const clang::ASTContext& ast = reading.parsed.ast();
  const bool is_number = operand->getType()->isIntegerType();
  if (!keeps_bits || (!is_number && !is_vector_data(operand->getType())) ||
      size_of(ast, operand->getType()) != size_of(ast, cast->getType())) {
    reading.parsed.refuse(cast, describe(cast));
  }
  return is_number ? Vector{{read_value(reading, operand)}} : read_vector(reading, operand);
}

Vector read_choice(Reading& reading, const clang::ConditionalOperator* choice) {
  if (choice->getCond()->getType()->isVectorType()) return read_lane_choice(reading, choice);
  Expr condition = read_condition(reading, choice->getCond());
  if (ir::reads_memory(condition)) condition = saved(reading, condition, choice);
  const llvm::SaveAndRestore<ir::Block*> lazy(reading.prefix, nullptr);
  Vector then = read_vector(reading, choice->getTrueExpr());
  Vector otherwise = read_vector(reading, choice->getFalseExpr());
  then = viewed(then, (then.is_typeless ? otherwise : then).type());
  otherwise = viewed(otherwise, then.type());
  for (auto&& [a, b] : llvm::zip_equal(then.lanes, otherwise.lanes))
    a = folded(ir::select(condition, a, b));
  return {then.lanes};
}

Vector read_helper_call(Reading& reading, const clang::CallExpr* call) {
  if (standard_name(call) == "bit_cast" && is_vector_data(call->getArg(0)->getType()))
    return read_vector(reading, call->getArg(0));
  if (called_definition(reading, call) == nullptr) {
    refuse_unknown_macro(reading, call);
    reading.parsed.refuse(call, describe(call));
  }
  Vector result;
  expand_accessor(reading, call, [&](const clang::Expr* returned) {
    const FullExpression whole(reading, returned, reading.prefix);
    result = read_vector(reading, returned);
  });
  return result;
}

/// Nothing unless it is a global or a static whose value is known.
std::optional<Vector> read_constant(Reading& reading, Variable variable) {
  const clang::Expr* initialiser = variable != nullptr ? variable->getAnyInitializer() : nullptr;
  if (initialiser == nullptr || variable->hasLocalStorage() || variable->isWeak() ||
      !variable->getType().isConstQualified() || !is_vector_data(variable->getType())) {
    return {};
  }
  bool names_a_variable = false;
  for_each_node(initialiser, [&](const clang::Stmt* node, int /*depth*/) {
    const Variable named = named_variable(dyn_cast<clang::DeclRefExpr>(node));
    names_a_variable =
        names_a_variable || (named != nullptr && !constant_value(reading.parsed, named));
  });
  if (names_a_variable) return {};
  ir::Block statements;
  const llvm::SaveAndRestore prefix(reading.prefix, &statements);
  const Vector value = read_vector(reading, initialiser);
  return statements.empty() && llvm::all_of(value.lanes, is_constant) ? std::optional(value)
                                                                      : std::nullopt;
}

/// A `memcpy` of whole vectors, which is how portable code loads and stores them.
bool read_copy(Reading& reading, const clang::CallExpr* call) {
  if (standard_name(call) != "memcpy" || call->getNumArgs() != 3) return false;
  const clang::Expr* sides[] = {without_pointer_casts(call->getArg(0)),
                                without_pointer_casts(call->getArg(1))};
  const Expr size = constant_value(reading.parsed, call->getArg(2));
  const auto is_vectors = [](const clang::Expr* side) {
    return is_vector_data(side->getType()->getPointeeType());
  };
  if (!size || llvm::none_of(sides, is_vectors)) return false;
  std::vector<Expr> numbers[2];
  for (const auto& [side, list] : llvm::zip(sides, numbers)) {
    const Pointer first = first_number(reading, read_pointer(reading, side), Type::U8, side);
    const std::int64_t bytes = ir::constant(size).value_or(0);
    const int step = ir::bytes(number_at(reading, first, 0, side).type());
    if (bytes <= 0 || bytes % step != 0 || static_cast<std::size_t>(bytes) > kMostBytes)
      reading.parsed.refuse(call, "a 'memcpy' of a part of a lane, or of so many vectors");
    while (std::ssize(list) < bytes / step)
      list.push_back(number_at(reading, first, std::ssize(list), side));
  }
  store_lanes(reading, numbers[0], {numbers[1]}, call);
  return true;
}

/// The array that a union is read through, if the expression is an element of one; else null.
const clang::MemberExpr* union_view(const clang::Expr* expr) {
  const auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(expr);
  const auto* member = dyn_cast<clang::MemberExpr>(
      subscript != nullptr ? subscript->getBase()->IgnoreParenImpCasts() : expr);
  return member != nullptr && !member->isArrow() &&
                 isa<clang::FieldDecl>(member->getMemberDecl()) &&
                 is_vector_data(member->getBase()->getType())
             ? member
             : nullptr;
}

}  // namespace

Vector read_vector(Reading& reading, const clang::Expr* expr) {
  expr = expr->IgnoreParens();
  if (!is_vector_data(expr->getType())) type_of(reading.parsed, expr);
  vectors_of(reading);
  if (const auto intrinsic = as_intrinsic(reading, expr))
    return read_intrinsic(reading, expr, *intrinsic);
  if (const clang::Expr* target = sides_of(expr).first)
    return load_vectors(reading, read_assignment(reading, expr), target);
  if (const auto* cast = dyn_cast<clang::CastExpr>(expr)) return read_cast(reading, cast);
  if (const auto* full = dyn_cast<clang::FullExpr>(expr))
    return read_vector(reading, full->getSubExpr());
  if (const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(expr))
    return read_vector(reading, temporary->getSubExpr());
  if (const auto* literal = dyn_cast<clang::CompoundLiteralExpr>(expr))
    return read_vector(reading, literal->getInitializer());
  if (const auto* braces = dyn_cast<clang::InitListExpr>(expr))
    return read_list(reading, expr, braces->inits());
  const auto* made = dyn_cast<clang::CXXConstructExpr>(expr);
  if (made != nullptr && made->getNumArgs() == 1) return read_vector(reading, made->getArg(0));
  if (made != nullptr || isa<clang::ImplicitValueInitExpr, clang::CXXScalarValueInitExpr>(expr))
    return read_list(reading, expr, {});
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(expr))
    return read_choice(reading, choice);
  if (const auto* comma = dyn_cast<clang::BinaryOperator>(expr); comma && comma->isCommaOp()) {
    read_effect(reading, comma->getLHS(), reading.parsed.where(comma), prefix_of(reading, comma));
    return read_vector(reading, comma->getRHS());
  }
  if (expr->isGLValue()) {
    if (auto value = read_constant(reading, named_variable(expr))) return *value;
    return load_vectors(reading, read_place(reading, expr), expr);
  }
  if (std::optional<Vector> value = read_operation(reading, expr)) return *value;
  if (const auto* call = dyn_cast<clang::CallExpr>(expr)) return read_helper_call(reading, call);
  if (isa<clang::MemberExpr>(expr)) return load_vectors(reading, read_place(reading, expr), expr);
  refuse_unknown_macro(reading, expr);
  reading.parsed.refuse(expr, describe(expr));
}

const clang::Expr* without_pointer_casts(const clang::Expr* pointer) {
  while (true) {
    pointer = pointer->IgnoreParens();
    const auto* cast = dyn_cast<clang::CastExpr>(pointer);
    if (cast == nullptr || !cast->getSubExpr()->getType()->isPointerType() ||
        (cast->getCastKind() != clang::CK_BitCast && cast->getCastKind() != clang::CK_NoOp)) {
      return pointer;
    }
    // Memory without a type of its own takes that of the first cast to numbers.
    const clang::QualType from = cast->getSubExpr()->getType()->getPointeeType();
    if (cast->getType()->getPointeeType()->isArithmeticType() &&
        isa<clang::ExplicitCastExpr>(cast) &&
        (from->isVoidType() || (from->isRecordType() && !is_vector_data(from)))) {
      return pointer;
    }
    pointer = cast->getSubExpr();
  }
}

Expr read_from_vector(Reading& reading, const clang::Expr* expr) {
  if (!reading.is_kernel) return {};
  if (const auto intrinsic = as_intrinsic(reading, expr))
    return read_intrinsic(reading, expr, *intrinsic).lanes.at(0);
  if (isa<clang::CallExpr, clang::StmtExpr>(expr) && expr->getBeginLoc().isMacroID() &&
      mentions_vectors(expr))
    refuse_unknown_macro(reading, expr);
  const auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(expr);
  const auto* cast = dyn_cast<clang::CastExpr>(expr);
  const clang::MemberExpr* view = union_view(expr);
  const clang::Expr* whole = view != nullptr        ? view->getBase()
                             : subscript != nullptr ? subscript->getBase()
                             : cast != nullptr      ? cast->getSubExpr()
                                                    : nullptr;
  if (whole == nullptr || !is_vector_data(whole->getType()) ||
      (cast != nullptr && cast->getCastKind() != clang::CK_BitCast)) {
    return {};
  }
  const Vector value = viewed(made_cheap(reading, read_vector(reading, whole), whole),
                              type_of(reading.parsed, expr));
  const Expr at = subscript != nullptr ? read_index(reading, subscript->getIdx()) : Expr(0);
  if (const auto lane = ir::constant(at); lane >= 0 && lane < std::ssize(value.lanes))
    return value.lanes[static_cast<std::size_t>(*lane)];
  Expr any = value.lanes.size() > 1 ? generalised(value.lanes[0], value.lanes[1], 1, at) : Expr();
  for (std::size_t lane = 2; any && lane < value.lanes.size(); ++lane) {
    if (!ir::same(any, generalised(value.lanes[0], value.lanes[lane],
                                   static_cast<std::int64_t>(lane), at)))
      any = {};
  }
  return any ? any
             : ir::load(saved(reading, {value.lanes}, whole).lanes[0].as<ir::Load>()->buffer, {at});
}

bool read_vector_effect(Reading& reading, const clang::Expr* expr) {
  if (!reading.is_kernel) return false;
  if (const auto* cast = dyn_cast<clang::CastExpr>(expr);
      cast && cast->getCastKind() == clang::CK_ToVoid)
    expr = cast->getSubExpr()->IgnoreParens();
  if (const clang::Expr* source = sides_of(expr).second) {
    const bool is_alone = isa<clang::DeclRefExpr>(sides_of(expr).first->IgnoreParens()) &&
                          !isa<clang::CompoundAssignOperator>(expr);
    const llvm::SaveAndRestore whole(reading.whole_value,
                                     is_alone ? source->IgnoreParenCasts() : nullptr);
    read_assignment(reading, expr);
    return true;
  }
  if (const auto intrinsic = as_intrinsic(reading, expr)) {
    read_intrinsic(reading, expr, *intrinsic);
    return true;
  }
  const auto* call = dyn_cast<clang::CallExpr>(expr);
  if (call != nullptr && read_copy(reading, call)) return true;
  // A prefetch is no access, and a schedule can put one back.
  if (standard_name(call) == "prefetch" && mentions_vectors(reading.function.getBody())) {
    return llvm::none_of(call->arguments(), [&](const clang::Expr* argument) {
      return argument->HasSideEffects(reading.parsed.ast());
    });
  }
  if (isa<clang::CallExpr, clang::StmtExpr>(expr) && expr->getBeginLoc().isMacroID() &&
      mentions_vectors(expr))
    refuse_unknown_macro(reading, expr);
  if (!is_vector_data(expr->getType())) return false;
  const llvm::SaveAndRestore whole(reading.whole_value, expr);
  made_cheap(reading, read_vector(reading, expr), expr);
  return true;
}

std::optional<Binding> read_vector_declaration(Reading& reading, Variable variable,
                                               ir::Block& block) {
  if (!reading.is_kernel || !is_vector_data(variable->getType())) return {};
  const clang::Expr* initialiser = variable->getInit();
  const auto* made = dyn_cast_or_null<clang::CXXConstructExpr>(initialiser);
  std::optional<Vector> value;
  if (!variable->hasLocalStorage()) {
    if (!(value = read_constant(reading, variable))) return {};
  } else if (initialiser != nullptr &&
             (made == nullptr || made->getNumArgs() > 0 || made->requiresZeroInitialization())) {
    const llvm::SaveAndRestore whole(reading.whole_value, initialiser->IgnoreParenCasts());
    value = read_vector(reading, initialiser);
  }
  return define_vectors(reading, variable, value, initialiser, block);
}

std::optional<Binding> read_vector_argument(Reading& reading, Variable parameter,
                                            const clang::Expr* argument) {
  if (!is_vector_data(parameter->getType().getNonReferenceType())) return {};
  if (parameter->getType()->isReferenceType()) return read_place(reading, argument);
  return pass_vectors(reading, parameter, argument);
}

}  // namespace lw::frontend
