#include "frontend/algorithms.h"

#include "frontend/calls.h"
#include "frontend/expressions.h"
#include "frontend/memory_calls.h"
#include "frontend/places.h"
#include "frontend/ranges.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "ir/index_form.h"
#include "ir/simplify.h"

namespace lw::frontend {
namespace {

using ir::Expr;
using ir::OpKind;
using ir::Type;

constexpr std::pair<std::string_view, OpKind> kFunctionObjects[] = {
    {"plus", OpKind::Add},      {"minus", OpKind::Sub},      {"multiplies", OpKind::Mul},
    {"divides", OpKind::Div},   {"bit_and", OpKind::BitAnd}, {"bit_or", OpKind::BitOr},
    {"bit_xor", OpKind::BitXor}};

/// `a op b`, after the usual arithmetic conversions.
Expr arithmetic(const CallLoop& call, OpKind kind, const Expr& a, const Expr& b) {
  if (ir::is_half(a.type()) || ir::is_half(b.type()))
    call.refuse("that computes with half floats", "pass a lambda that takes floats");
  constexpr Type kByRank[] = {Type::I32, Type::U32, Type::I64, Type::U64, Type::F32, Type::F64};
  const Type type =
      *std::max(llvm::find(kByRank, promoted(a.type())), llvm::find(kByRank, promoted(b.type())));
  return ir::op(kind, {convert(type, a), convert(type, b)});
}

Expr apply_lambda(const CallLoop& call, const clang::LambdaExpr* lambda,
                  const std::vector<Expr>& arguments) {
  Reading& reading = call.reading();
  const clang::CXXMethodDecl* function = lambda->getCallOperator();
  const clang::CompoundStmt* body = lambda->getCompoundStmtBody();
  const auto* exit = body->size() == 1 ? dyn_cast<clang::ReturnStmt>(body->body_front()) : nullptr;
  // The loop may change an array after the lambda has copied it.
  const auto is_plain = [&](const clang::LambdaCapture& capture) {
    return capture.capturesVariable() ? !lambda->isInitCapture(&capture) &&
                                            (capture.getCaptureKind() == clang::LCK_ByRef ||
                                             (capture.getCapturedVar()->getType()->isScalarType()))
                                      : capture.getCaptureKind() == clang::LCK_This;
  };
  if (exit == nullptr || exit->getRetValue() == nullptr || lambda->isGenericLambda() ||
      lambda->isMutable() || function->getNumParams() != arguments.size() ||
      !llvm::all_of(lambda->captures(), is_plain) ||
      exit->getRetValue()->HasSideEffects(reading.parsed.ast(), false)) {
    reading.parsed.refuse(lambda, "a lambda that is more than one 'return' on typed parameters");
  }
  for (const auto& [parameter, argument] : llvm::zip(function->parameters(), arguments)) {
    const Type type = symbol_for(reading.parsed, parameter,
                                 parameter->getType().getNonReferenceType(), ir::Role::Local)
                          .type;
    reading.bindings[parameter] = Folded{convert(type, argument)};
  }
  const Expr result = read_value(reading, exit->getRetValue());
  for (const clang::ParmVarDecl* parameter : function->parameters())
    reading.bindings.erase(parameter);
  return result;
}

/// Calls the argument at `position`: a lambda written in place, or `std::plus` or its kin.
Expr apply(const CallLoop& call, unsigned position, const std::vector<Expr>& arguments) {
  const clang::Expr* callable = call.argument(position)->IgnoreUnlessSpelledInSource();
  if (const auto* lambda = dyn_cast<clang::LambdaExpr>(callable))
    return apply_lambda(call, lambda, arguments);
  const clang::ASTContext& ast = call.reading().parsed.ast();
  const auto* object = dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(
      call.argument(position)->getType()->getAsCXXRecordDecl());
  const bool is_standard = object != nullptr && object->isInStdNamespace() &&
                           arguments.size() == 2 && !call.argument(position)->HasSideEffects(ast);
  for (const auto& [name, kind] : kFunctionObjects) {
    if (!is_standard || object->getName() != llvm::StringRef(name)) continue;
    const clang::QualType given = object->getTemplateArgs()[0].getAsType();
    if (given->isVoidType()) return arithmetic(call, kind, arguments[0], arguments[1]);
    if (const std::optional<Type> type = arithmetic_type(ast, given);
        type && !given->isEnumeralType())
      return convert(*type, arithmetic(call, kind, convert(*type, arguments[0]),
                                       convert(*type, arguments[1])));
  }
  call.refuse("with a function that is neither a lambda written in place nor std::plus or its kin");
}

/// The operators on an enumeration may be the user's own.
Expr number_argument(const CallLoop& call, unsigned position) {
  if (!call.argument(position)->getType()->isBuiltinType()) call.refuse("on anything but numbers");
  return read_value(call.reading(), call.argument(position));
}

Pointer pointer_argument(const CallLoop& call, unsigned position) {
  clang::QualType pointer = call.argument(position)->getType();
  // A container's iterator is a template over the pointer that it wraps.
  const auto* iterator =
      dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(pointer->getAsCXXRecordDecl());
  if (iterator != nullptr &&
      iterator->getTemplateArgs()[0].getKind() == clang::TemplateArgument::Type)
    pointer = iterator->getTemplateArgs()[0].getAsType();
  const clang::QualType pointee = pointer->getPointeeType();
  if (pointee.isNull() || !pointee->isBuiltinType() ||
      !arithmetic_type(call.reading().parsed.ast(), pointee))
    call.refuse("on anything but numbers");
  return read_pointer(call.reading(), call.argument(position));
}

struct Range {
  Pointer first;
  Expr count;
};

/// The first two arguments: two pointers, or for `fill_n` and `copy_n` a pointer and a count.
Range range_of(const CallLoop& call, bool is_counted = false) {
  const Pointer first = pointer_argument(call, 0);
  return {first, is_counted ? read_index(call.reading(), call.argument(1))
                            : call.distance(first, pointer_argument(call, 1))};
}

/// Stores `value(i)` to each element of `to`.
void store_each(CallLoop& call, const Range& to, const std::function<Expr(const Expr&)>& value) {
  const ir::Sym& array = to.first.target.buffer;
  call.require_steady(to.first.target.index, array);
  call.require_steady({to.count}, array);
  call.loop(call.block(), array, 0, to.count, [&](const Expr& i, ir::Block& body) {
    const Expr stored = value(i);
    call.assign(body, call.element(advanced(to.first, i)), stored);
  });
}

void read_fill(CallLoop& call, bool is_counted) {
  const Range range = range_of(call, is_counted);
  const Expr value = number_argument(call, 2);
  call.require_steady({value}, range.first.target.buffer);
  store_each(call, range, [&](const Expr&) { return value; });
}

void read_copy(CallLoop& call, bool is_counted) {
  const Range from = range_of(call, is_counted);
  const Pointer to = pointer_argument(call, 2);
  for (const std::vector<Expr>& arguments :
       {from.first.target.index, to.target.index, {from.count}})
    call.require_steady(arguments, to.target.buffer);
  move_elements(call, to, from.first, from.count, [&](const Expr& i, ir::Block& body) {
    const Expr value = call.element(advanced(from.first, i));
    call.assign(body, call.element(advanced(to, i)), value);
  });
}

void read_iota(CallLoop& call) {
  const Range range = range_of(call);
  const Expr start = number_argument(call, 2);
  const Type type = start.type();
  if (ir::is_float(type)) call.refuse("that counts in floating point");
  call.require_steady({start}, range.first.target.buffer);
  store_each(call, range, [&](const Expr& i) {
    if (ir::is_signed(type) && type == promoted(type))
      return ir::narrow(type, ir::simplify(ir::as_index(start) + i));
    return convert(type, convert(Type::U64, start) + ir::cast(Type::U64, i));
  });
}

void read_transform(CallLoop& call, unsigned inputs) {
  const Range range = range_of(call);
  std::vector<Pointer> sources = {range.first};
  if (inputs == 2) sources.push_back(pointer_argument(call, 2));
  const Pointer to = pointer_argument(call, inputs + 1);
  for (const Pointer& source : sources) call.require_steady(source.target.index, to.target.buffer);
  store_each(call, {to, range.count}, [&](const Expr& i) {
    std::vector<Expr> elements;
    for (const Pointer& source : sources) elements.push_back(call.element(advanced(source, i)));
    return apply(call, inputs + 2, elements);
  });
}

void read_swap(CallLoop& call) {
  if (!call.argument(0)->getType()->isBuiltinType()) call.refuse("on anything but numbers");
  const Expr a = read_element(call.reading(), call.argument(0));
  const Expr b = read_element(call.reading(), call.argument(1));
  call.require_steady(b.as<ir::Load>()->index, a.as<ir::Load>()->buffer);
  const Expr saved = call.local("swapped", a);
  call.assign(call.block(), a, b);
  call.assign(call.block(), b, saved);
}

/// `accumulate`, or with two `inputs`, `inner_product`.
Expr read_sum(CallLoop& call, unsigned inputs, bool has_functions) {
  const Range range = range_of(call);
  const Pointer second = inputs == 2 ? pointer_argument(call, 2) : range.first;
  const Expr total = call.local("total", number_argument(call, inputs + 1));
  const auto combine = [&](unsigned function, OpKind otherwise, const Expr& a, const Expr& b) {
    return has_functions ? apply(call, inputs + 2 + function, {a, b})
                         : arithmetic(call, otherwise, a, b);
  };
  call.loop(call.block(), range.first.target.buffer, 0, range.count,
            [&](const Expr& i, ir::Block& body) {
              Expr term = call.element(advanced(range.first, i));
              if (inputs == 2)
                term = combine(1, OpKind::Mul, term, call.element(advanced(second, i)));
              call.assign(body, total, combine(0, OpKind::Add, total, term));
            });
  return total;
}

/// For an empty range the result is its end, which is also its first element.
Expr read_extreme(CallLoop& call, OpKind kind) {
  const Range range = range_of(call);
  const Expr best = call.local(kind == OpKind::Max ? "largest" : "smallest",
                               call.element(advanced(range.first, 0)));
  const Type type = ir::is_half(best.type()) ? Type::F32 : best.type();
  call.loop(call.block(), range.first.target.buffer, 1, range.count,
            [&](const Expr& i, ir::Block& body) {
              const Expr next = call.element(advanced(range.first, i));
              call.assign(body, best, ir::op(kind, {convert(type, best), convert(type, next)}));
            });
  return best;
}

}  // namespace

bool read_storing_call(Reading& reading, const clang::CallExpr* call) {
  const std::string name = standard_name(call);
  if (name.empty()) return false;
  const unsigned arguments = call->getNumArgs();
  std::function<void(CallLoop&)> read;
  if ((name == "fill" || name == "fill_n") && arguments == 3)
    read = [&](CallLoop& loop) { read_fill(loop, name == "fill_n"); };
  if ((name == "copy" || name == "copy_n") && arguments == 3)
    read = [&](CallLoop& loop) { read_copy(loop, name == "copy_n"); };
  if (name == "transform" && (arguments == 4 || arguments == 5))
    read = [&](CallLoop& loop) { read_transform(loop, arguments - 3); };
  if (name == "iota" && arguments == 3) read = read_iota;
  if (name == "swap" && arguments == 2) read = read_swap;
  if (!read) return read_memory_call(reading, call);
  CallLoop loop(reading, call);
  read(loop);
  return true;
}

Expr read_folding_call(Reading& reading, const clang::Expr* expr) {
  const auto* unary = dyn_cast<clang::UnaryOperator>(expr);
  const auto* overloaded = dyn_cast<clang::CXXOperatorCallExpr>(expr);
  const clang::Expr* pointer =
      unary != nullptr && unary->getOpcode() == clang::UO_Deref ? unary->getSubExpr()
      : overloaded != nullptr && overloaded->getOperator() == clang::OO_Star &&
              overloaded->getNumArgs() == 1
          ? overloaded->getArg(0)
          : nullptr;
  const auto* call = dyn_cast<clang::CallExpr>(
      pointer != nullptr ? pointer->IgnoreImplicit()->IgnoreParens() : expr);
  const std::string name = standard_name(call);
  if (name.empty()) return {};
  const unsigned arguments = call->getNumArgs();
  if (pointer != nullptr) {
    if ((name != "max_element" && name != "min_element") || arguments != 2) return {};
    CallLoop loop(reading, call);
    return read_extreme(loop, name == "max_element" ? OpKind::Max : OpKind::Min);
  }
  const unsigned inputs = name == "accumulate" ? 1 : name == "inner_product" ? 2 : 0;
  if (inputs == 0) return {};
  CallLoop loop(reading, call);
  return read_sum(loop, inputs, arguments > inputs + 2);
}

}  // namespace lw::frontend
