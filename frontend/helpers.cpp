#include "frontend/helpers.h"

#include <llvm/Support/SaveAndRestore.h>

#include "frontend/accessors.h"
#include "frontend/arithmetic_modes.h"
#include "frontend/declarations.h"
#include "frontend/directives.h"
#include "frontend/expressions.h"
#include "frontend/globals.h"
#include "frontend/jumps.h"
#include "frontend/places.h"
#include "frontend/straight_line.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

/// Helpers that each call the next twice double at each link.
constexpr int kMostExpansions = 2000;

bool is_users(const Parsed& parsed, const clang::FunctionDecl* function) {
  return function != nullptr && function->getIdentifier() != nullptr &&
         !isa<clang::CXXMethodDecl>(function) && function->getBuiltinID() == 0 &&
         !function->isInStdNamespace() && loopwright_name(function).empty() &&
         !parsed.sources().isInSystemHeader(function->getLocation());
}

void check_helper(const Reading& reading, const clang::CallExpr* call,
                  const clang::FunctionDecl& helper) {
  const Parsed& parsed = reading.parsed;
  const auto refuse_if = [&](bool condition, const char* reason) {
    if (condition) parsed.refuse(call, fmt::format("{}, {}", describe(call), reason));
  };
  const clang::Stmt* body = helper.getBody();
  const clang::QualType result = helper.getReturnType();
  refuse_if(&helper == &reading.function || llvm::is_contained(reading.helpers, &helper),
            "which is recursive");
  refuse_if(helper.isVariadic() || !call->getDirectCallee()->hasPrototype() ||
                explicit_arguments(call).size() != helper.getNumParams(),
            "which has no fixed list of parameters");
  refuse_if(helper.isWeak() || helper.isMultiVersion(), "which may have another definition");
  refuse_if(!isa<clang::CompoundStmt>(body), "whose body is not a plain block");
  refuse_if(!result->isVoidType() && !arithmetic_type(parsed.ast(), result),
            "which does not return a number");
  refuse_if(holds_binding_pragma(parsed, body), "which holds a pragma");
  check_arithmetic_pragmas(parsed, helper);
  if (reading.expansions > kMostExpansions) {
    parsed.refuse(&reading.function,
                  fmt::format("a function with more than {} calls to expand", kMostExpansions));
  }
}

ir::Block read_body(Reading& reading, const clang::FunctionDecl& helper,
                    const std::vector<Binding>& arguments, const ir::Sym& result,
                    const clang::CallExpr* call) {
  const SourceRange where = reading.parsed.where(call);
  // The helper's text stays where it is, with its comments.
  const llvm::SaveAndRestore tokens(reading.tokens, std::span<const Token>());
  const llvm::SaveAndRestore comments(reading.comments, CommentQueue());
  const llvm::SaveAndRestore nesting(reading.nesting, reading.nesting + 1);
  const llvm::SaveAndRestore starts(reading.flow.starts_loop, false);
  const Deeper deeper(reading, reading.survey(helper));
  reading.helpers.push_back(&helper);
  ir::Block block;
  if (result) reading.emit(block, where, ir::Alloc{result});
  for (unsigned i = 0; i < helper.getNumParams(); ++i)
    bind_argument(reading, helper.getParamDecl(i), arguments[i], where, block);
  if (read_to_the_end(reading, {helper.getBody()}, result, block) && result)
    reading.parsed.refuse(call, describe(call) + ", which may end without 'return'");
  reading.helpers.pop_back();
  return block;
}

/// The block's result as an expression, if it has that form. The statement that will hold the
/// expression then takes over the block's obligations and its marks.
ir::Expr dissolve(Reading& reading, const ir::Block& block, const ir::Sym& result) {
  const auto is_inside = [&](const ir::Obligation& obligation) {
    return obligation.before >= block.front()->id;
  };
  auto inside = llvm::make_filter_range(reading.obligations, is_inside);
  const auto needs_locals = [](const ir::Obligation& obligation) {
    return ir::reads_memory(obligation.condition);
  };
  const ir::Expr value = as_expression(block, result);
  if (!value || llvm::any_of(inside, needs_locals)) return {};
  for (ir::Obligation& obligation : inside) obligation.before = reading.last_id + 1;
  ir::walk(block, [&](const ir::Stmt& stmt) {
    for (const std::string& name : stmt->origin.expanded_from) {
      if (!llvm::is_contained(reading.dissolved, name)) reading.dissolved.push_back(name);
    }
  });
  return value;
}

bool writes_outside(const ir::Block& block) {
  std::vector<ir::Sym> written = ir::written_buffers(block);
  ir::walk(block, [&](const ir::Stmt& stmt) {
    if (const auto* alloc = ir::as<ir::Alloc>(stmt)) std::erase(written, alloc->buffer);
  });
  return !written.empty();
}

}  // namespace

bool calls_helper(const Reading& reading, const clang::CallExpr* call) {
  return called_definition(reading, call) != nullptr;
}

ir::Expr expand_call(Reading& reading, const clang::CallExpr* call) {
  const Parsed& parsed = reading.parsed;
  const clang::FunctionDecl& helper = *call->getDirectCallee()->getDefinition();
  const bool is_whole = call == reading.whole_value;
  // As a statement, such as `sum += v`, which returns its object.
  if (is_whole && call->isGLValue() && call->getType()->isRecordType()) {
    read_place(reading, call);
    return {};
  }
  ++reading.expansions;
  check_helper(reading, call, helper);
  std::optional<Place> receiver = read_receiver(reading, call);
  std::vector<Binding> arguments;
  for (const auto& [parameter, argument] : llvm::zip(helper.parameters(), explicit_arguments(call)))
    arguments.push_back(read_binding(reading, parameter, argument));
  const llvm::SaveAndRestore self(reading.objects->self, std::move(receiver));

  ir::Sym result;
  if (!helper.getReturnType()->isVoidType()) {
    result = ir::make_symbol({.name = helper.getNameAsString() + "_result",
                              .role = ir::Role::Local,
                              .type = type_of(parsed, call),
                              .where = parsed.where(call),
                              .written_rank = 0});
  }
  const ir::Block block = read_body(reading, helper, arguments, result, call);
  if (ir::Expr value = result ? dissolve(reading, block, result) : ir::Expr()) return value;

  const char* help = "call it in a statement of its own, and keep the result in a local";
  if (reading.prefix == nullptr) {
    parsed.refuse(call,
                  describe(call) + ", which is more than an expression, under '?:', '&&' or '||'",
                  help);
  }
  // C leaves open whether the rest of the expression comes before the call or after it.
  if (!is_whole && writes_outside(block))
    parsed.refuse(call, describe(call) + ", which stores, inside a larger expression", help);
  llvm::append_range(*reading.prefix, block);
  return result ? ir::load(result, {}) : ir::Expr();
}

std::vector<std::string> private_helpers(const Reading& reading, const clang::Stmt* statement) {
  const clang::ASTContext& ast = reading.parsed.ast();
  std::set<std::string> found;
  for_each_node(statement, [&](const clang::Stmt* node, int /*depth*/) {
    const auto* use = dyn_cast<clang::DeclRefExpr>(node);
    const auto* helper = use != nullptr ? dyn_cast<clang::FunctionDecl>(use->getDecl()) : nullptr;
    if (!is_users(reading.parsed, helper) || helper->isExternallyVisible() ||
        helper->isTemplateInstantiation() || helper->isFunctionTemplateSpecialization() ||
        helper->isConsteval()) {
      return;
    }
    std::string name = outer_name(reading, helper);
    if (use->hadMultipleCandidates()) {
      const clang::QualType pointer = ast.getPointerType(helper->getType().getCanonicalType());
      name = fmt::format("static_cast<{}>({})", pointer.getAsString(ast.getPrintingPolicy()), name);
    }
    found.insert(name);
  });
  return {found.begin(), found.end()};
}

}  // namespace lw::frontend
