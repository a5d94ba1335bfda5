#include "frontend/accessors.h"

#include <llvm/Support/SaveAndRestore.h>

#include "frontend/arithmetic_modes.h"
#include "frontend/containers.h"
#include "frontend/declarations.h"
#include "frontend/directives.h"
#include "frontend/expressions.h"
#include "frontend/globals.h"
#include "frontend/local_lambdas.h"
#include "frontend/places.h"
#include "frontend/statements.h"
#include "frontend/syntax.h"
#include "frontend/vectors/expressions.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

/// Functions that each call the next twice double at each link.
constexpr int kMostExpansions = 2000;

const clang::CompoundStmt& checked_body(const Reading& reading, const clang::Expr* call,
                                        const clang::FunctionDecl& callee, std::size_t arguments) {
  const auto refuse_if = [&](bool condition, const char* reason) {
    if (!condition) return;
    reading.parsed.refuse(
        call, fmt::format("a call to '{}', {}", callee.getQualifiedNameAsString(), reason));
  };
  const auto* body = dyn_cast<clang::CompoundStmt>(callee.getBody());
  refuse_if(&callee == &reading.function || llvm::is_contained(reading.helpers, &callee),
            "which is recursive");
  refuse_if(callee.isVariadic() || arguments != callee.getNumParams(),
            "which has no fixed list of parameters");
  refuse_if(callee.isWeak() || callee.isMultiVersion(), "which may have another definition");
  refuse_if(body == nullptr, "whose body is not a plain block");
  refuse_if(reading.expansions > kMostExpansions, "which is one too many to expand");
  int exits = 0;
  for_each_node(body, [&](const clang::Stmt* node, int /*depth*/) {
    exits += isa<clang::ReturnStmt>(node) ? 1 : 0;
  });
  refuse_if(isa<clang::CXXConstructorDecl>(callee)
                ? !body->body_empty()
                : exits != 1 || !isa<clang::ReturnStmt>(body->body_back()),
            isa<clang::CXXConstructorDecl>(callee)
                ? "which does more than initialise members"
                : "which does not return a number, and has no single 'return' at its end");
  refuse_if(holds_binding_pragma(reading.parsed, body), "which holds a pragma");
  check_arithmetic_pragmas(reading.parsed, callee);
  return *body;
}

bool stores_outside(const ir::Block& block) {
  std::vector<ir::Sym> written = ir::written_buffers(block);
  ir::walk(block, [&](const ir::Stmt& stmt) {
    if (const auto* alloc = ir::as<ir::Alloc>(stmt)) std::erase(written, alloc->buffer);
  });
  return !written.empty();
}

/// A region checks the lambdas that are declared before it, and `find` refuses those that fail.
bool may_call_lambda(const Reading& reading, const clang::Expr* call) {
  const clang::VarDecl* closure = called_lambda(call);
  return closure != nullptr &&
         (closure->isFileVarDecl() ? lambda_in(closure)->capture_size() == 0
                                   : std::get_if<IdleCounter>(reading.find(closure)) != nullptr);
}

}  // namespace

const clang::FunctionDecl* called_definition(const Reading& reading, const clang::Expr* expr) {
  const clang::FunctionDecl* callee = nullptr;
  if (const auto* made = dyn_cast<clang::CXXConstructExpr>(expr)) callee = made->getConstructor();
  if (const auto* call = dyn_cast<clang::CallExpr>(expr)) {
    const clang::Expr* name = call->getCallee()->IgnoreParenImpCasts();
    if (isa<clang::DeclRefExpr>(name) ||
        (isa<clang::MemberExpr>(name) && isa<clang::CXXMemberCallExpr>(call))) {
      callee = call->getDirectCallee();
    }
  }
  if (!reading.is_kernel || callee == nullptr || callee->getBody() == nullptr ||
      callee->getBuiltinID() != 0 || callee->isInStdNamespace() ||
      !loopwright_name(callee).empty() ||
      reading.parsed.sources().isInSystemHeader(callee->getLocation())) {
    return nullptr;
  }
  if (const auto* method = dyn_cast<clang::CXXMethodDecl>(callee)) {
    const bool may_be_overridden = method->isVirtual() && !method->hasAttr<clang::FinalAttr>() &&
                                   !method->getParent()->isEffectivelyFinal();
    if (may_be_overridden || (method->getParent()->isLambda() && !may_call_lambda(reading, expr)) ||
        method->isExplicitObjectMemberFunction() ||
        (method->isStatic() && isa<clang::CXXOperatorCallExpr>(expr))) {
      return nullptr;
    }
  }
  return callee->getDefinition();
}

std::optional<Place> read_receiver(Reading& reading, const clang::CallExpr* call) {
  const clang::Expr* object = nullptr;
  if (const auto* member = dyn_cast<clang::CXXMemberCallExpr>(call)) {
    object = member->getImplicitObjectArgument();
  } else if (explicit_arguments(call).size() < call->getNumArgs()) {
    object = call->getArg(0);
  }
  if (object == nullptr || called_lambda(call) != nullptr) return reading.objects->self;
  return object->getType()->isPointerType() ? read_target(reading, object)
                                            : read_place(reading, object);
}

llvm::ArrayRef<const clang::Expr*> explicit_arguments(const clang::CallExpr* call) {
  const bool starts_with_object = isa<clang::CXXOperatorCallExpr>(call) &&
                                  isa_and_nonnull<clang::CXXMethodDecl>(call->getDirectCallee());
  return llvm::ArrayRef(call->getArgs(), call->getNumArgs()).drop_front(starts_with_object ? 1 : 0);
}

Binding read_binding(Reading& reading, const clang::ParmVarDecl* parameter,
                     const clang::Expr* argument) {
  if (const auto* given = dyn_cast<clang::CXXDefaultArgExpr>(argument)) argument = given->getExpr();
  if (auto vectors = read_vector_argument(reading, parameter, argument)) return *vectors;
  const clang::QualType type = parameter->getType();
  if (is_pointer_like(type)) return read_pointer(reading, argument);
  if (type.getNonReferenceType()->isRecordType()) return read_place(reading, argument);
  if (type->isReferenceType()) {
    const clang::Expr* object = argument->IgnoreParenNoopCasts(reading.parsed.ast());
    const bool is_temporary = isa<clang::MaterializeTemporaryExpr>(argument->IgnoreParens());
    const bool is_fixed =
        type->getPointeeType().isConstQualified() &&
        std::get_if<Folded>(binding_of(reading, named_variable(object))) != nullptr;
    if (!is_temporary && !is_fixed) return read_place(reading, argument);
  }
  return Folded{read_value(reading, argument)};
}

void expand_accessor(Reading& reading, const clang::Expr* call,
                     const std::function<void(const clang::Expr*)>& read_rest) {
  const clang::FunctionDecl& callee = *called_definition(reading, call);
  const auto* made = dyn_cast<clang::CXXConstructExpr>(call);
  const llvm::ArrayRef<const clang::Expr*> given =
      made != nullptr ? llvm::ArrayRef(made->getArgs(), made->getNumArgs())
                      : explicit_arguments(llvm::cast<clang::CallExpr>(call));
  const bool may_store = call == reading.whole_value;
  ++reading.expansions;
  const clang::CompoundStmt& body = checked_body(reading, call, callee, given.size());
  // A constructor's object has no place yet, so it may not use `this`.
  std::optional<Place> receiver =
      made != nullptr ? Place{} : read_receiver(reading, llvm::cast<clang::CallExpr>(call));
  std::vector<Binding> arguments;
  for (unsigned i = 0; i < given.size(); ++i)
    arguments.push_back(read_binding(reading, callee.getParamDecl(i), given[i]));

  ir::Block block;
  {
    const llvm::SaveAndRestore self(reading.objects->self, std::move(receiver));
    const llvm::SaveAndRestore tokens(reading.tokens, std::span<const Token>());
    const llvm::SaveAndRestore comments(reading.comments, CommentQueue());
    const llvm::SaveAndRestore nesting(reading.nesting, reading.nesting + 1);
    const llvm::SaveAndRestore starts(reading.flow.starts_loop, false);
    const llvm::SaveAndRestore prefix(reading.prefix, &block);
    const Deeper deeper(reading, reading.survey(callee) + 1);
    reading.helpers.push_back(&callee);
    for (unsigned i = 0; i < given.size(); ++i)
      bind_argument(reading, callee.getParamDecl(i), arguments[i], reading.parsed.where(call),
                    block);
    for (const clang::Stmt* statement : body.body()) {
      if (statement != body.body_back()) read_statement(reading, statement, block);
    }
    read_rest(made != nullptr ? nullptr
                              : llvm::cast<clang::ReturnStmt>(body.body_back())->getRetValue());
    reading.helpers.pop_back();
  }
  reading.dissolved.push_back(callee.getQualifiedNameAsString());
  if (block.empty()) return;
  if (reading.prefix == nullptr || (!may_store && stores_outside(block))) {
    reading.parsed.refuse(call,
                          fmt::format("a call to '{}', which is more than an expression, here",
                                      callee.getQualifiedNameAsString()));
  }
  llvm::append_range(*reading.prefix, block);
}

}  // namespace lw::frontend
