#include "frontend/calls.h"

#include <clang/Basic/Builtins.h>

#include <cmath>

#include "frontend/constants.h"
#include "frontend/expressions.h"
#include "frontend/helpers.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "ir/math_function.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

using ir::Expr;
using ir::OpKind;
using ir::Type;

struct Function {
  std::string_view name;
  OpKind kind;
  unsigned arguments = 1;
};

/// Beside those of `ir::math_functions`.
constexpr Function kFunctions[] = {
    {"min", OpKind::Min, 2}, {"max", OpKind::Max, 2}, {"abs", OpKind::Abs},
    {"labs", OpKind::Abs},   {"llabs", OpKind::Abs},  {"fabs", OpKind::Abs},
    {"sqrt", OpKind::Sqrt},  {"exp", OpKind::Exp},    {"log", OpKind::Log},
    {"tanh", OpKind::Tanh},  {"fma", OpKind::Fma, 3}, {"nearbyint", OpKind::Rint},
};

constexpr Function kRoundingsToWhole[] = {{"lrint", OpKind::Rint},
                                          {"llrint", OpKind::Rint},
                                          {"lround", OpKind::Round},
                                          {"llround", OpKind::Round}};

/// What INFINITY, HUGE_VAL and NAN expand to. Other builtins may differ between compilers.
constexpr std::string_view kConstantBuiltins[] = {"inf",       "inff", "huge_val",
                                                  "huge_valf", "nan",  "nanf"};

/// In nodes, of an argument that its function's meaning repeats.
constexpr int kLargestRepeated = 200;

/// Reads a call whose arguments and result are all numbers. Each method gives null for other names.
class NumericCall {
 public:
  NumericCall(Reading& reading, const clang::CallExpr* call, std::string name)
      : reading_(reading),
        call_(call),
        name_(std::move(name)),
        type_(promoted_half(type_of(reading.parsed, call))) {}

  Expr read() const {
    for (const auto method : {&NumericCall::operation, &NumericCall::rounding_to_whole,
                              &NumericCall::classification, &NumericCall::other}) {
      if (Expr value = (this->*method)()) return value;
    }
    return {};
  }

 private:
  static Type promoted_half(Type type) { return ir::is_half(type) ? Type::F32 : type; }

  /// Also matches the C library's name for the version on floats.
  bool is(std::string_view name, unsigned arguments = 1) const {
    return call_->getNumArgs() == arguments && (name_ == name || name_ == std::string(name) + "f");
  }

  Expr argument(unsigned position) const { return read_value(reading_, call_->getArg(position)); }

  /// The overloads for integers take them as doubles.
  Expr real_argument() const {
    const Expr value = read_operand(reading_, call_->getArg(0));
    return ir::is_float(value.type()) ? value : convert(Type::F64, value);
  }

  Expr repeatable(const Expr& value) const {
    int nodes = 0;
    if (ir::contains(value, [&](const Expr&) { return ++nodes > kLargestRepeated; })) {
      reading_.parsed.refuse(call_, describe(call_) + " with so large an argument",
                             "keep the argument in a local");
    }
    return value;
  }

  Expr applied(OpKind kind) const {
    std::vector<Expr> operands;
    // The overloads for integers and for mixed types convert their arguments to the result's type.
    for (unsigned i = 0; i < call_->getNumArgs(); ++i) {
      const Expr value = argument(i);
      // C++98's pow(float, int) multiplies instead.
      if (kind == OpKind::Pow && !ir::is_float(value.type()) &&
          !reading_.parsed.ast().getLangOpts().CPlusPlus11) {
        return {};
      }
      operands.push_back(convert(type_, value));
    }
    return ir::op(kind, std::move(operands));
  }

  Expr operation() const {
    for (const Function& function : kFunctions) {
      if (is(function.name, function.arguments)) return applied(function.kind);
    }
    for (const ir::MathFunction& function : ir::math_functions()) {
      if (is(function.name, static_cast<unsigned>(function.arity))) return applied(function.kind);
    }
    return {};
  }

  Expr rounding_to_whole() const {
    for (const Function& function : kRoundingsToWhole) {
      if (is(function.name)) return ir::cast(Type::I64, ir::op(function.kind, {real_argument()}));
    }
    return {};
  }

  Expr classification() const {
    if (!is("isnan") && !is("isinf") && !is("isinf_sign") && !is("isfinite")) return {};
    const Expr x = repeatable(real_argument());
    const Expr infinity = ir::real(x.type(), HUGE_VAL);
    if (is("isnan")) return ir::ne(x, x);
    if (is("isfinite")) return ir::op(OpKind::Abs, {x}) < infinity;
    if (is("isinf")) return ir::eq(ir::op(OpKind::Abs, {x}), infinity);
    // The C library's isinf gives -1 for the negative one.
    return convert(Type::I32, ir::eq(x, infinity)) -
           convert(Type::I32, ir::eq(x, ir::real(x.type(), -HUGE_VAL)));
  }

  Expr other() const {
    if (is("bit_cast")) return read_bit_cast(reading_, call_, call_->getArg(0));
    if (is("signbit") && type_ == Type::Bool) return read_sign_test(reading_, call_);
    if (is("popcount") || is("popcountl") || is("popcountll")) return set_bits();
    if (is("expect", 2) && constant_value(reading_.parsed, call_->getArg(1))) {
      const Expr value = argument(0);
      const ir::Op* widening = ir::as_op(value, OpKind::Cast);
      const bool is_truth = widening != nullptr && widening->operands[0].type() == Type::Bool;
      return is_truth ? widening->operands[0] : value;
    }
    if (!is("clamp", 3)) return {};
    const Expr value = convert(type_, argument(0));
    const Expr raised = ir::max(value, convert(type_, argument(1)));
    return ir::min(raised, convert(type_, argument(2)));
  }

  /// Adds neighbouring fields of 1, 2 and 4 bits, and then all bytes. Compilers know the pattern.
  Expr set_bits() const {
    Expr x = repeatable(argument(0));
    const Type type = ir::bytes(x.type()) == 8 ? Type::U64 : Type::U32;
    const auto bytes_of = [&](std::int64_t byte) {
      return convert(type, ir::integer(Type::I64, byte * 0x0101010101010101));
    };
    const auto shifted = [](const Expr& value, int count) {
      return ir::op(OpKind::Shr, {value, number(Type::I32, count)});
    };
    const auto masked = [&](const Expr& value, std::int64_t byte) {
      return ir::op(OpKind::BitAnd, {value, bytes_of(byte)});
    };
    x = convert(type, convert(ir::unsigned_twin(x.type()), x));
    x = x - masked(shifted(x, 1), 0x55);
    x = masked(x, 0x33) + masked(shifted(x, 2), 0x33);
    x = masked(x + shifted(x, 4), 0x0F);
    return shifted(x * bytes_of(1), 8 * ir::bytes(type) - 8);
  }

  Reading& reading_;
  const clang::CallExpr* call_;
  std::string name_;
  Type type_;  ///< In which it computes.
};

/// `std::min({a, b, c})` or its kin; null for any other call.
Expr extreme_of_list(Reading& reading, const clang::CallExpr* call, const std::string& name) {
  if ((name != "min" && name != "max") || call->getNumArgs() != 1) return {};
  const auto* list = dyn_cast<clang::CXXStdInitializerListExpr>(call->getArg(0)->IgnoreImplicit());
  const auto* braces = list != nullptr
                           ? dyn_cast<clang::InitListExpr>(list->getSubExpr()->IgnoreImplicit())
                           : nullptr;
  if (braces == nullptr || braces->getNumInits() > kLargestRepeated) return {};
  Expr result;
  for (const clang::Expr* item : braces->inits()) {
    const Expr value = read_operand(reading, item);
    result = !result ? value : name == "min" ? ir::min(result, value) : ir::max(result, value);
  }
  return result;
}

}  // namespace

std::string standard_name(const clang::CallExpr* call) {
  const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  // Anything but a plain name before the parentheses could have an effect of its own.
  if (callee == nullptr || callee->getIdentifier() == nullptr ||
      !isa<clang::DeclRefExpr>(call->getCallee()->IgnoreParenImpCasts())) {
    return {};
  }
  const auto is_the_systems = [&](const clang::FunctionDecl* declaration) {
    return callee->getASTContext().getSourceManager().isInSystemHeader(declaration->getLocation());
  };
  llvm::StringRef name = callee->getName();
  if (callee->getBuiltinID() != 0 &&
      (!callee->isDefined() || is_the_systems(callee->getDefinition()))) {
    name.consume_front("__builtin_");
    return name.str();
  }
  // Clang's <tgmath.h> turns `sqrt` into `__tg_sqrt`.
  if ((callee->isInStdNamespace() || name.consume_front("__tg_")) &&
      llvm::all_of(callee->redecls(), is_the_systems)) {
    return name.str();
  }
  return loopwright_name(callee);
}

Expr read_call(Reading& reading, const clang::CallExpr* call) {
  const Parsed& parsed = reading.parsed;
  const clang::FunctionDecl* callee = call->getDirectCallee();
  if (callee == nullptr || !isa<clang::DeclRefExpr>(call->getCallee()->IgnoreParenImpCasts())) {
    parsed.refuse(call, describe(call));
  }
  const std::string name = standard_name(call);
  const auto is_number = [&](const clang::Expr* argument) {
    return arithmetic_type(parsed.ast(), argument->getType()).has_value();
  };
  if (!name.empty() && llvm::all_of(call->arguments(), is_number)) {
    if (Expr value = NumericCall(reading, call, name).read()) return value;
  }
  if (Expr value = extreme_of_list(reading, call, name)) return value;
  if (callee->getBuiltinID() != 0 ? llvm::is_contained(kConstantBuiltins, name)
                                  : callee->isConstexpr()) {
    if (Expr value = constant_value(parsed, call)) return value;
  }
  if (calls_helper(reading, call)) return expand_call(reading, call);
  if (name == "signbit") {
    parsed.refuse(call, "the number that 'signbit' gives, which differs between compilers",
                  "write '!!signbit(x)'");
  }
  parsed.refuse(call, describe(call),
                "a kernel may call your own functions whose definitions it can see, and the "
                "standard library's mathematical functions and simple algorithms");
}

Expr read_bit_cast(Reading& reading, const clang::Expr* whole, const clang::Expr* operand) {
  const Type type = type_of(reading.parsed, whole);
  const Expr value = read_value(reading, operand);
  if (type == Type::Bool || value.type() == Type::Bool)
    reading.parsed.refuse(whole, "a bit cast to or from 'bool'");
  return reinterpreted(type, value);
}

Expr read_sign_test(Reading& reading, const clang::Expr* expr) {
  const auto* call = dyn_cast<clang::CallExpr>(expr->IgnoreParens());
  const std::string name = standard_name(call);
  if ((name != "signbit" && name != "signbitf") || call->getNumArgs() != 1) return {};
  const Expr value = read_operand(reading, call->getArg(0));
  if (!ir::is_float(value.type())) return value < number(value.type(), 0);
  const Type bits = value.type() == Type::F32 ? Type::I32 : Type::I64;
  return reinterpreted(bits, value) < number(bits, 0);
}

}  // namespace lw::frontend
