#include "frontend/calls.h"

#include <clang/Basic/Builtins.h>

#include "frontend/constants.h"
#include "frontend/expressions.h"
#include "frontend/helpers.h"
#include "frontend/syntax.h"
#include "frontend/types.h"

namespace lw::frontend {
namespace {

using ir::OpKind;

struct Function {
  std::string_view name;
  OpKind kind;
  unsigned arguments = 1;
};

constexpr Function kFunctions[] = {
    {"min", OpKind::Min, 2}, {"max", OpKind::Max, 2},  {"abs", OpKind::Abs},
    {"labs", OpKind::Abs},   {"llabs", OpKind::Abs},   {"fabs", OpKind::Abs},
    {"fabsf", OpKind::Abs},  {"sqrt", OpKind::Sqrt},   {"sqrtf", OpKind::Sqrt},
    {"exp", OpKind::Exp},    {"expf", OpKind::Exp},    {"log", OpKind::Log},
    {"logf", OpKind::Log},   {"tanh", OpKind::Tanh},   {"tanhf", OpKind::Tanh},
    {"fma", OpKind::Fma, 3}, {"fmaf", OpKind::Fma, 3},
};

/// What INFINITY, HUGE_VAL and NAN expand to. Other builtins may differ between compilers.
constexpr std::string_view kConstantBuiltins[] = {"inf",       "inff", "huge_val",
                                                  "huge_valf", "nan",  "nanf"};

/// The function's unqualified name if it is the standard library's own, else nothing.
std::string standard_name(const Parsed& parsed, const clang::FunctionDecl* callee) {
  if (callee->getIdentifier() == nullptr) return {};
  if (callee->getBuiltinID() != 0 && !callee->isDefined()) {
    llvm::StringRef name = callee->getName();
    name.consume_front("__builtin_");
    return name.str();
  }
  const auto is_the_systems = [&](const clang::FunctionDecl* declaration) {
    return parsed.sources().isInSystemHeader(declaration->getLocation());
  };
  if (callee->isInStdNamespace() && llvm::all_of(callee->redecls(), is_the_systems)) {
    return callee->getNameAsString();
  }
  return loopwright_name(callee);
}

}  // namespace

ir::Expr read_call(Reading& reading, const clang::CallExpr* call) {
  const Parsed& parsed = reading.parsed;
  const clang::FunctionDecl* callee = call->getDirectCallee();
  // Anything but a plain name before the parentheses could have an effect of its own.
  if (callee == nullptr || !isa<clang::DeclRefExpr>(call->getCallee()->IgnoreParenImpCasts())) {
    parsed.refuse(call, describe(call));
  }
  const std::string name = standard_name(parsed, callee);
  for (const Function& function : kFunctions) {
    if (function.name != name || function.arguments != call->getNumArgs()) continue;
    std::vector<ir::Expr> operands;
    // The overloads for integers and for mixed types convert their arguments to the result's type.
    for (const clang::Expr* argument : call->arguments()) {
      operands.push_back(convert(type_of(parsed, call), read_value(reading, argument)));
    }
    return ir::op(function.kind, std::move(operands));
  }
  if (callee->getBuiltinID() != 0 ? llvm::is_contained(kConstantBuiltins, name)
                                  : callee->isConstexpr()) {
    if (ir::Expr value = constant_value(parsed, call)) return value;
  }
  if (calls_helper(reading, call)) return expand_call(reading, call);
  parsed.refuse(call, describe(call),
                "a kernel may call your own functions whose definitions it can see, and the "
                "standard library's min, max, abs, fabs, sqrt, fma, exp, log and tanh");
}

}  // namespace lw::frontend
