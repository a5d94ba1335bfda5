#include "frontend/statements.h"

#include <llvm/Support/SaveAndRestore.h>

#include "frontend/algorithms.h"
#include "frontend/annotations.h"
#include "frontend/assertions.h"
#include "frontend/branches.h"
#include "frontend/declarations.h"
#include "frontend/expressions.h"
#include "frontend/helpers.h"
#include "frontend/jumps.h"
#include "frontend/loops.h"
#include "frontend/openmp.h"
#include "frontend/records.h"
#include "frontend/side_effects.h"
#include "frontend/syntax.h"
#include "frontend/vectors/expressions.h"

namespace lw::frontend {
namespace {

/// Whether it is `(void)name` or `(void)0`.
bool only_silences_a_warning(const clang::Expr* expr) {
  const auto* cast = dyn_cast<clang::CastExpr>(expr);
  if (cast == nullptr || cast->getCastKind() != clang::CK_ToVoid) return false;
  const clang::Expr* operand = cast->getSubExpr()->IgnoreParenImpCasts();
  return isa<clang::DeclRefExpr, clang::IntegerLiteral>(operand) &&
         !operand->getType().isVolatileQualified();
}

[[noreturn]] void refuse_effect(const Parsed& parsed, const clang::Expr* expr) {
  if (isa<clang::ConditionalOperator>(expr)) parsed.refuse(expr, "a '?:' used as a statement");
  parsed.refuse(expr, isa<clang::DeclRefExpr, clang::CastExpr>(expr)
                          ? "a statement that stores nothing"
                          : describe(expr));
}

/// An annotation is taken to be about the values on entry.
void refuse_if_outdated(const Reading& reading, const clang::Expr* annotation) {
  for (const clang::Stmt* earlier : reading.body.body()) {
    if (annotation_call(earlier) == annotation_call(annotation)) return;
    std::set<Variable> changed = escaping_variables(earlier);
    for (const Variable variable : changed_variables({earlier})) changed.insert(variable);
    for_each_node(annotation, [&](const clang::Stmt* node, int /*depth*/) {
      const Variable variable = named_variable(dyn_cast<clang::DeclRefExpr>(node));
      if (!changed.contains(variable)) return;
      reading.parsed.refuse(
          annotation,
          fmt::format("an annotation on '{}', which has been changed", variable->getNameAsString()),
          "move it to the top of the function");
    });
  }
}

void read_single_effect(Reading& reading, const clang::Expr* expr, const SourceRange& where,
                        ir::Block& block) {
  if (annotation_call(expr) != nullptr) {
    // What a helper declares is left unused.
    if (!reading.helpers.empty()) return;
    if (reading.nesting == 0) return refuse_if_outdated(reading, expr);
    reading.parsed.refuse(expr,
                          "an annotation inside a loop, a branch or a block, or after a 'return'",
                          "move it to the top of the function");
  }
  if (only_silences_a_warning(expr) || read_vector_effect(reading, expr) ||
      read_record_store(reading, expr, where, block)) {
    return;
  }
  const auto* call = dyn_cast<clang::CallExpr>(expr->IgnoreParenCasts());
  if (call != nullptr && calls_helper(reading, call)) {
    const llvm::SaveAndRestore<const clang::Expr*> whole(reading.whole_value, call);
    expand_call(reading, call);
    return;
  }
  if (call != nullptr && read_storing_call(reading, call)) return;
  if (store_target(expr) == nullptr) refuse_effect(reading.parsed, expr);
  read_store(reading, expr, where, block);
}

/// A statement that is folded into its uses leaves nothing to carry the asserts of its helpers.
void carry_obligations(Reading& reading, const SourceRange& where, ir::Block& block) {
  if (!reading.obligations.empty() && reading.obligations.back().before > reading.last_id)
    reading.emit(block, where, ir::If{ir::boolean(true)});
}

/// A statement with no other inside it.
void read_simple(Reading& reading, const clang::Stmt* statement, ir::Block& block) {
  const auto* exit = dyn_cast<clang::ReturnStmt>(statement);
  if (!isa<clang::DeclStmt, clang::Expr, clang::ReturnStmt, clang::BreakStmt, clang::ContinueStmt>(
          statement)) {
    reading.parsed.refuse(reading.parsed.where(statement->getBeginLoc()), describe(statement));
  }
  const SourceRange where = statement_where(reading, statement);
  const std::size_t first = block.size();
  if (const auto* declarations = dyn_cast<clang::DeclStmt>(statement)) {
    const FullExpression whole(reading, declarations, &block);
    read_declarations(reading, declarations, where, block);
    carry_obligations(reading, where, block);
  } else if (const auto* expr = dyn_cast<clang::Expr>(statement)) {
    read_effect(reading, expr, where, block);
  } else if (exit != reading.body.body_back() || !reading.flow.frames.empty()) {
    read_jump(reading, statement, where, block);
  } else if (const clang::Expr* result = exit->getRetValue()) {
    if (result->getType()->isVoidType()) {
      read_effect(reading, result, where, block);
    } else {
      const FullExpression whole(reading, result, &block);
      reading.emit(block, where, ir::Return{read_whole_value(reading, result)});
    }
  }
  if (block.size() == first) return;
  ir::Comments comments;
  take_comments(reading, where.end, comments);
  block[first] = ir::with_comments(block[first], std::move(comments));
}

/// Whether its attributes change nothing that a program does.
bool only_hints(const clang::AttributedStmt* marked) {
  return llvm::all_of(marked->getAttrs(), llvm::IsaPred<clang::FallThroughAttr, clang::LikelyAttr,
                                                        clang::UnlikelyAttr, clang::LoopHintAttr>);
}

/// As if no OpenMP directive stood before it.
void read_plain(Reading& reading, const clang::Stmt* statement, ir::Block& block) {
  const auto* label = dyn_cast<clang::LabelStmt>(statement);
  const auto* marked = dyn_cast<clang::AttributedStmt>(statement);
  const clang::Stmt* labelled = label != nullptr ? label->getSubStmt() : statement;
  if (isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::CXXForRangeStmt>(labelled)) {
    read_loop(reading, labelled, label != nullptr ? label->getName() : "",
              statement_where(reading, statement), block);
  } else if (const auto* branch = dyn_cast<clang::IfStmt>(statement)) {
    read_if(reading, branch, {}, block);
  } else if (const auto* choice = dyn_cast<clang::SwitchStmt>(statement)) {
    read_switch(reading, choice, block);
  } else if (isa<clang::CompoundStmt>(statement)) {
    llvm::append_range(block, read_block(reading, statement));
  } else if (marked != nullptr && only_hints(marked)) {
    read_statement(reading, marked->getSubStmt(), block);
  } else if (!isa<clang::NullStmt>(statement) && !read_assert(reading, statement, block)) {
    read_simple(reading, statement, block);
  }
}

}  // namespace

void read_statement(Reading& reading, const clang::Stmt* statement, ir::Block& block) {
  read_with_directives(reading, statement, block, std::bind_front(read_plain, std::ref(reading)));
}

ir::Block read_block(Reading& reading, const clang::Stmt* statement) {
  const llvm::SaveAndRestore nesting(reading.nesting, reading.nesting + 1);
  std::vector<const clang::Stmt*> inner = {statement};
  if (const auto* braces = dyn_cast<clang::CompoundStmt>(statement))
    inner.assign(braces->body_begin(), braces->body_end());
  ir::Block block;
  read_sequence(reading, inner, block);
  close_block(reading, statement_where(reading, statement).end, block);
  return block;
}

void read_clause(Reading& reading, const clang::Stmt* clause, ir::Block& block) {
  if (clause == nullptr || isa<clang::NullStmt>(clause)) return;
  const llvm::SaveAndRestore nesting(reading.nesting, reading.nesting + 1);
  const SourceRange where = reading.parsed.where(clause);
  if (const auto* expr = dyn_cast<clang::Expr>(clause))
    return read_effect(reading, expr, where, block);
  const auto* declarations = dyn_cast<clang::DeclStmt>(clause);
  if (declarations == nullptr) reading.parsed.refuse(clause, describe(clause));
  const FullExpression whole(reading, declarations, &block);
  read_declarations(reading, declarations, where, block);
}

void read_effect(Reading& reading, const clang::Expr* expr, const SourceRange& where,
                 ir::Block& block) {
  if (const auto* cleaned = dyn_cast<clang::ExprWithCleanups>(expr)) expr = cleaned->getSubExpr();
  expr = expr->IgnoreParens();
  const auto* discarded = dyn_cast<clang::CastExpr>(expr);
  if (discarded != nullptr && is_effect(discarded->IgnoreParenCasts()))
    return read_effect(reading, discarded->IgnoreParenCasts(), where, block);
  if (const auto* comma = dyn_cast<clang::BinaryOperator>(expr); comma && comma->isCommaOp()) {
    const llvm::SaveAndRestore nesting(reading.nesting, reading.nesting + 1);
    read_effect(reading, comma->getLHS(), where, block);
    return read_effect(reading, comma->getRHS(), where, block);
  }
  ir::Block after;
  const FullExpression whole(reading, expr, &block, &after);
  read_single_effect(reading, expr, where, block);
  llvm::append_range(block, after);
  if (!reading.flow.starts_loop) carry_obligations(reading, where, block);
}

SourceRange statement_where(const Reading& reading, const clang::Stmt* statement) {
  return reading.tokens.empty() ? reading.parsed.where(statement)
                                : statement_range(reading.parsed, reading.tokens, statement);
}

void take_comments(Reading& reading, std::size_t end, ir::Comments& comments) {
  reading.comments.take_before(end, comments.before);
  comments.beside = reading.comments.take_beside(end);
}

void close_block(Reading& reading, std::size_t offset, ir::Block& block) {
  if (block.empty()) return;
  ir::Comments comments = block.back()->origin.comments;
  reading.comments.take_before(offset, comments.after);
  block.back() = ir::with_comments(block.back(), std::move(comments));
}

}  // namespace lw::frontend
