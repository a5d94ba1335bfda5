#include "frontend/statements.h"

#include <llvm/Support/SaveAndRestore.h>

#include "frontend/annotations.h"
#include "frontend/declarations.h"
#include "frontend/expressions.h"
#include "frontend/halves.h"
#include "frontend/helpers.h"
#include "frontend/loops.h"
#include "frontend/places.h"
#include "frontend/syntax.h"
#include "frontend/types.h"
#include "ir/traverse.h"

namespace lw::frontend {
namespace {

SourceRange range_of(const Reading& reading, const clang::Stmt* statement) {
  return reading.tokens.empty() ? reading.parsed.where(statement)
                                : statement_range(reading.parsed, reading.tokens, statement);
}

/// Takes the comments up to the end of a statement or of its head, and the one beside that.
void take_comments(Reading& reading, std::size_t end, ir::Comments& comments) {
  reading.comments.take_before(end, comments.before);
  comments.beside = reading.comments.take_beside(end);
}

void read_nested(Reading& reading, const clang::Stmt* statement, ir::Block& block) {
  ++reading.nesting;
  if (const auto* braces = dyn_cast<clang::CompoundStmt>(statement)) {
    for (const clang::Stmt* inner : braces->body()) read_statement(reading, inner, block);
  } else {
    read_statement(reading, statement, block);
  }
  --reading.nesting;
}

/// A loop's body, a branch, or a block that stands alone.
ir::Block read_block(Reading& reading, const clang::Stmt* statement) {
  ir::Block block;
  read_nested(reading, statement, block);
  close_block(reading, range_of(reading, statement).end, block);
  return block;
}

void read_loop(Reading& reading, const clang::ForStmt* loop, const std::string& label,
               const SourceRange& where, ir::Block& block) {
  const llvm::SaveAndRestore<ir::Block*> repeated(reading.prefix, nullptr);
  const LoopHead head = read_loop_head(reading, loop);
  const ir::StmtId id = reading.next_id();
  ir::Origin origin = reading.origin(where);
  take_comments(reading, reading.parsed.where(loop->getRParenLoc()).end, origin.comments);

  reading.bindings[head.variable] = Folded{head.value};
  ir::Block body = read_block(reading, loop->getBody());
  reading.bindings[head.variable] = IdleCounter{};
  reading.comments.take_before(where.end, origin.comments.before);

  for (const ir::Sym& written : ir::written_buffers(body)) {
    if (ir::mentions(head.lower, written) || ir::mentions(head.upper, written) ||
        ir::mentions(head.value, written)) {
      reading.parsed.refuse(
          reading.parsed.where({loop->getForLoc(), loop->getRParenLoc()}),
          fmt::format("a loop whose body writes '{}', which its bounds read", written->name));
    }
  }
  block.push_back(ir::make_stmt(id, std::move(origin),
                                ir::For{.counter = head.counter,
                                        .lower = head.lower,
                                        .upper = head.upper,
                                        .body = std::move(body),
                                        .label = label}));
}

void read_if(Reading& reading, const clang::IfStmt* branch, const SourceRange& where,
             ir::Block& block) {
  ir::If node{read_branch_condition(reading, branch, block)};
  const ir::StmtId id = reading.next_id();
  ir::Origin origin = reading.origin(where);
  take_comments(reading, reading.parsed.where(branch->getRParenLoc()).end, origin.comments);
  node.then = read_block(reading, branch->getThen());
  if (branch->getElse() != nullptr) node.otherwise = read_block(reading, branch->getElse());
  reading.comments.take_before(where.end, origin.comments.before);
  block.push_back(ir::make_stmt(id, std::move(origin), std::move(node)));
}

/// What `store` puts into the element that held `old`, before it is converted to that one's type.
ir::Expr stored_value(Reading& reading, const clang::Expr* store, const ir::Expr& old) {
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(store)) {
    const ir::Type type = promoted(old.type());
    return ir::op(unary->isIncrementOp() ? ir::OpKind::Add : ir::OpKind::Sub,
                  {convert(type, old), number(type, 1)});
  }
  const clang::Expr* operand = llvm::cast<clang::BinaryOperator>(store)->getRHS();
  const auto* update = dyn_cast<clang::CompoundAssignOperator>(store);
  const bool is_whole = update == nullptr && llvm::none_of(ir::children(old), ir::reads_memory);
  const ir::Expr right =
      is_whole ? read_whole_value(reading, operand) : read_value(reading, operand);
  if (update == nullptr) return right;
  refuse_excess_precision(reading.parsed, operand);
  const ir::Type type =
      promoted(arithmetic_type(reading.parsed.ast(), update->getComputationResultType()).value());
  return ir::op(arithmetic_kind(update->getOpcode()).value(),
                {convert(type, old), update->isShiftAssignOp() ? right : convert(type, right)});
}

/// Whether it is `(void)name` or `(void)0`.
bool only_silences_a_warning(const clang::Expr* expr) {
  const auto* cast = dyn_cast<clang::CastExpr>(expr);
  if (cast == nullptr || cast->getCastKind() != clang::CK_ToVoid) return false;
  const clang::Expr* operand = cast->getSubExpr()->IgnoreParenImpCasts();
  return isa<clang::DeclRefExpr, clang::IntegerLiteral>(operand) &&
         !operand->getType().isVolatileQualified();
}

[[noreturn]] void refuse_effect(const Parsed& parsed, const clang::Expr* expr) {
  if (expr->getBeginLoc().isMacroID() &&
      parsed.where(expr->getBeginLoc()).text().starts_with("assert(")) {
    parsed.refuse(expr, "an 'assert'", "state it with lw::assume, or compile with -DNDEBUG");
  }
  if (isa<clang::ConditionalOperator>(expr)) parsed.refuse(expr, "a '?:' used as a statement");
  parsed.refuse(expr, isa<clang::DeclRefExpr, clang::CastExpr>(expr)
                          ? "a statement that stores nothing"
                          : describe(expr));
}

void read_effect(Reading& reading, const clang::Expr* expr, const SourceRange& where,
                 ir::Block& block) {
  if (const auto* cleaned = dyn_cast<clang::ExprWithCleanups>(expr)) expr = cleaned->getSubExpr();
  expr = expr->IgnoreParens();
  if (annotation_call(expr) != nullptr) {
    // What a helper declares is left unused.
    if (reading.nesting == 0 || !reading.helpers.empty()) return;
    reading.parsed.refuse(expr, "an annotation inside a loop, a branch or a block",
                          "move it to the top of the function");
  }
  if (only_silences_a_warning(expr)) return;
  const auto* call = dyn_cast<clang::CallExpr>(expr->IgnoreParenCasts());
  if (call != nullptr && calls_helper(reading, call)) {
    const llvm::SaveAndRestore<const clang::Expr*> whole(reading.whole_value, call);
    expand_call(reading, call);
    return;
  }
  const clang::Expr* target = store_target(expr);
  if (target == nullptr) refuse_effect(reading.parsed, expr);
  const ir::Expr old = read_element(reading, target);
  const ir::Expr value = convert(old.type(), stored_value(reading, expr, old));
  reading.emit(block, where,
               ir::Assign{old.as<ir::Load>()->buffer, old.as<ir::Load>()->index, value});
}

/// A statement with no other inside it.
void read_simple(Reading& reading, const clang::Stmt* statement, ir::Block& block) {
  const auto* exit = dyn_cast<clang::ReturnStmt>(statement);
  const bool is_final_exit = exit != nullptr && exit == reading.body.body_back();
  if (!is_final_exit && !isa<clang::DeclStmt, clang::Expr>(statement)) {
    reading.parsed.refuse(reading.parsed.where(statement->getBeginLoc()), describe(statement));
  }
  const SourceRange where = range_of(reading, statement);
  const std::size_t first = block.size();
  const llvm::SaveAndRestore prefix(reading.prefix, &block);
  if (const auto* declarations = dyn_cast<clang::DeclStmt>(statement)) {
    read_declarations(reading, declarations, where, block);
  } else if (const auto* expr = dyn_cast<clang::Expr>(statement)) {
    read_effect(reading, expr, where, block);
  } else if (const clang::Expr* result = exit->getRetValue()) {
    reading.emit(block, where, ir::Return{read_whole_value(reading, result)});
  }
  if (block.size() == first) return;
  ir::Comments comments;
  take_comments(reading, where.end, comments);
  block[first] = ir::with_comments(block[first], std::move(comments));
}

}  // namespace

void read_statement(Reading& reading, const clang::Stmt* statement, ir::Block& block) {
  const auto* label = dyn_cast<clang::LabelStmt>(statement);
  const clang::Stmt* labelled = label != nullptr ? label->getSubStmt() : statement;
  if (const auto* loop = dyn_cast<clang::ForStmt>(labelled)) {
    read_loop(reading, loop, label != nullptr ? label->getName() : "", range_of(reading, statement),
              block);
  } else if (const auto* branch = dyn_cast<clang::IfStmt>(statement)) {
    read_if(reading, branch, range_of(reading, statement), block);
  } else if (isa<clang::CompoundStmt>(statement)) {
    llvm::append_range(block, read_block(reading, statement));
  } else if (!isa<clang::NullStmt>(statement)) {
    read_simple(reading, statement, block);
  }
}

ir::Expr read_branch_condition(Reading& reading, const clang::IfStmt* branch, ir::Block& block) {
  if (branch->getInit() != nullptr || branch->getConditionVariable() != nullptr ||
      branch->isConsteval()) {
    reading.parsed.refuse(reading.parsed.where(branch->getIfLoc()),
                          "an 'if' with anything but a condition in its parentheses");
  }
  const llvm::SaveAndRestore prefix(reading.prefix, &block);
  return read_condition(reading, branch->getCond());
}

void close_block(Reading& reading, std::size_t offset, ir::Block& block) {
  if (block.empty()) return;
  ir::Comments comments = block.back()->origin.comments;
  reading.comments.take_before(offset, comments.after);
  block.back() = ir::with_comments(block.back(), std::move(comments));
}

}  // namespace lw::frontend
