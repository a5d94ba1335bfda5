#include "frontend/kernel.h"

#include "frontend/annotations.h"
#include "frontend/arithmetic_modes.h"
#include "frontend/declarations.h"
#include "frontend/globals.h"
#include "frontend/statements.h"
#include "frontend/surroundings.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "ir/kernel_source.h"

namespace lw::frontend {
namespace {

constexpr std::string_view kRegionMarker = "// loopwright: begin";

void check_kind(const Parsed& parsed, const clang::FunctionDecl& function) {
  const auto refuse_if = [&](bool condition, const char* construct) {
    if (condition) parsed.refuse(&function, construct);
  };
  refuse_if(isa<clang::CXXMethodDecl>(function), "a member function");
  refuse_if(function.getTemplatedKind() != clang::FunctionDecl::TK_NonTemplate,
            "a function template");
  refuse_if(function.isVariadic(), "a function with variable arguments");
  refuse_if(function.isConstexpr(), "a constexpr function");
  refuse_if(!function.hasWrittenPrototype() && !function.param_empty(),
            "a function without a prototype");
  refuse_if(
      function.getBody()->getBeginLoc().isMacroID() || function.getBody()->getEndLoc().isMacroID(),
      "a function whose braces come from a macro");
}

/// Refuses what the tree does not show.
void check_text(const Parsed& parsed, const SourceRange& body, std::span<const Token> tokens) {
  for (const Token& token : tokens) {
    if (token.is_comment() && token.text.starts_with(kRegionMarker)) {
      throw Failure({.problem = Problem::BadInput,
                     .message = "this function holds code that Loopwright generated",
                     .where = {body.file, token.begin, token.end},
                     .help = "schedule the original file, not the output"});
    }
  }
  const clang::SourceManager& sources = parsed.sources();
  for (const clang::SourceLocation pragma : parsed.pragmas()) {
    if (!sources.isWrittenInMainFile(sources.getExpansionLoc(pragma))) continue;
    const SourceRange where = parsed.where(pragma);
    if (where.begin >= body.begin && where.begin < body.end) {
      parsed.refuse(where, "a pragma inside a kernel", "remove it, and say it in the schedule");
    }
  }
  for (const Token& token : tokens) {
    if (token.starts_directive) {
      parsed.refuse({body.file, token.begin, token.end},
                    "a preprocessor directive inside a kernel");
    }
  }
}

std::optional<ir::Type> result_type(const Parsed& parsed, const clang::FunctionDecl& function) {
  const clang::QualType type = function.getReturnType();
  if (type->isVoidType()) return {};
  const std::optional<ir::Type> result = arithmetic_type(parsed.ast(), type);
  if (!result || type->isEnumeralType()) {
    parsed.refuse(&function, fmt::format("a function that returns '{}'", type_name(type)));
  }
  // The IR has one name for `long` and `long long`, so new code could deduce the other.
  if (type->getContainedAutoType() != nullptr && !ir::is_float(*result) &&
      !type->isSpecificBuiltinType(clang::BuiltinType::Int)) {
    parsed.refuse(&function, fmt::format("a result that is deduced as '{}'", type_name(type)),
                  "write the type in place of 'auto'");
  }
  return result;
}

ir::Kernel read_once(Reading& reading, std::span<const Token> tokens) {
  const Parsed& parsed = reading.parsed;
  const clang::FunctionDecl& function = reading.function;
  ir::KernelSource source = read_surroundings(parsed, tokens, function);
  reading.tokens = between(tokens, source.body.begin, source.body.end);
  reading.comments = CommentQueue(reading.tokens);
  check_text(parsed, source.body, reading.tokens);
  check_arithmetic_pragmas(parsed, function);

  ir::Kernel kernel{.where = parsed.where(&function),
                    .result = result_type(parsed, function),
                    .strict_aliasing = parsed.strict_aliasing()};
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    read_parameter(reading, parameter);
  }
  read_annotations(reading, kernel);
  reading.is_kernel = true;
  for (const clang::Stmt* statement : reading.body.body()) {
    const std::size_t first = kernel.body.size();
    read_statement(reading, statement, kernel.body);
    source.statements.push_back(source_statement(reading, statement));
    for (const ir::Stmt& made : llvm::drop_begin(kernel.body, first)) {
      source.statements.back().ids.push_back(made->id);
    }
  }
  close_block(reading, source.body.end, kernel.body);
  if (kernel.result && (kernel.body.empty() || ir::as<ir::Return>(kernel.body.back()) == nullptr)) {
    parsed.refuse(&function, "a function with a result that does not end in 'return'");
  }

  kernel.parameters = finish_parameters(reading, kernel.body);
  kernel.obligations = std::move(reading.obligations);
  kernel.source = std::make_shared<const ir::KernelSource>(std::move(source));
  return kernel;
}

}  // namespace

ir::Kernel read_kernel(const Parsed& parsed, std::span<const Token> tokens,
                       const clang::FunctionDecl& function) {
  check_kind(parsed, function);
  Reading first(parsed, function);
  ir::Kernel kernel = read_once(first, tokens);
  // Only now is it known which globals can be sizes and strides, as parameters can.
  std::set<const clang::VarDecl*> unchanging = unchanging_globals(first, kernel);
  if (unchanging.empty()) return kernel;
  Reading second(parsed, function);
  second.unchanging = std::move(unchanging);
  return read_once(second, tokens);
}

}  // namespace lw::frontend
