#include "frontend/jumps.h"

#include <llvm/Support/SaveAndRestore.h>

#include "frontend/branches.h"
#include "frontend/expressions.h"
#include "frontend/progression.h"
#include "frontend/side_effects.h"
#include "frontend/statements.h"
#include "frontend/syntax.h"
#include "frontend/types.h"

namespace lw::frontend {
namespace {

using Kind = Frame::Kind;

bool always_jumps(const clang::Stmt* statement) {
  if (statement == nullptr) return false;
  if (const auto* braces = dyn_cast<clang::CompoundStmt>(statement))
    return llvm::any_of(braces->body(), always_jumps);
  if (const auto* branch = dyn_cast<clang::IfStmt>(statement))
    return always_jumps(branch->getThen()) && always_jumps(branch->getElse());
  if (const auto* marked = dyn_cast<clang::AttributedStmt>(statement))
    return always_jumps(marked->getSubStmt());
  return isa<clang::ReturnStmt, clang::BreakStmt, clang::ContinueStmt>(statement);
}

/// Only a jump from outside could run it, and those are not followed.
void refuse_labels(const Reading& reading, Statements unreachable) {
  for (const clang::Stmt* statement : unreachable) {
    for_each_node(statement, [&](const clang::Stmt* node, int /*depth*/) {
      if (isa<clang::LabelStmt>(node))
        reading.parsed.refuse(reading.parsed.where(node->getBeginLoc()), describe(node));
    });
  }
}

/// Sets the flag of each frame up to the innermost of these kinds.
void leave(Reading& reading, std::initializer_list<Kind> targets, const SourceRange& where,
           ir::Block& block) {
  std::vector<ir::Sym> flags;
  ir::Sym loop_flag;
  for (Frame* frame : llvm::reverse(reading.flow.frames)) {
    if (frame->flag && !llvm::is_contained(flags, frame->flag)) flags.push_back(frame->flag);
    if (!loop_flag && frame->kind == Kind::Loop) loop_flag = frame->flag;
    if (!llvm::is_contained(targets, frame->kind)) continue;
    for (const auto& [variable, storage] : frame->borrowed) {
      const ir::Expr value = current_value(reading, variable);
      const bool is_offset = value.type() == ir::Type::Index;
      reading.emit(block, where, ir::Assign{storage, {}, is_offset ? as_offset(value) : value});
    }
    // The innermost loop's comes last, where it can be printed as `break`.
    if (loop_flag) {
      std::erase(flags, loop_flag);
      flags.push_back(loop_flag);
    }
    for (const ir::Sym& flag : flags)
      reading.emit(block, where, ir::Assign{flag, {}, ir::boolean(true)});
    frame->arrivals.push_back(values_of(reading, frame->changed));
    reading.flow.is_reachable = false;
    return;
  }
  reading.parsed.refuse(where, "a jump to code that is not read");
}

void read_return(Reading& reading, const clang::ReturnStmt* exit, const SourceRange& where,
                 ir::Block& block) {
  const auto frames = llvm::reverse(reading.flow.frames);
  const auto function =
      llvm::find_if(frames, [](const Frame* frame) { return frame->kind == Kind::Function; });
  if (function == frames.end()) reading.parsed.refuse(where, describe(exit));
  const ir::Sym result = (*function)->result;
  if (const clang::Expr* value = exit->getRetValue(); value != nullptr && result) {
    const FullExpression whole(reading, value, &block);
    reading.emit(block, where,
                 ir::Assign{result, {}, convert(result->type, read_whole_value(reading, value))});
  } else if (value != nullptr) {
    read_effect(reading, value, where, block);
  }
  leave(reading, {Kind::Function}, where, block);
}

/// The flag of the innermost loop, if each of the jumps sets it; else null.
ir::Sym shared_flag(const Reading& reading, const Jumps& jumps) {
  if (jumps.continues) return {};
  for (const Frame* frame : llvm::reverse(reading.flow.frames)) {
    if (frame->kind != Kind::Iteration && frame->kind != Kind::Skipper) return frame->flag;
  }
  return {};
}

/// For a statement that jumps on some paths only.
void read_with_flag(Reading& reading, const clang::Stmt* first, Statements rest, ir::Block& block) {
  const SourceRange where = reading.parsed.where(first);
  const Jumps jumps = jumps_from(first);
  ir::Sym flag = shared_flag(reading, jumps);
  if (!flag) {
    const bool only_returns = !jumps.breaks && !jumps.continues;
    flag = declare_flag(reading, only_returns ? "returned" : "skip", where, block);
  }
  {
    Frame skipper(reading, Kind::Skipper);
    skipper.flag = flag;
    read_statement(reading, first, block);
  }
  const Deeper deeper(reading, 1);
  ir::Block skippable;
  read_sequence(reading, rest, skippable);
  emit_unless(reading, flag, std::move(skippable), where, block);
}

}  // namespace

Jumps jumps_from(const clang::Stmt* statement) {
  if (statement == nullptr || isa<clang::Expr, clang::DeclStmt>(statement)) return {};
  Jumps jumps{isa<clang::BreakStmt>(statement), isa<clang::ContinueStmt>(statement),
              isa<clang::ReturnStmt>(statement)};
  const bool is_loop =
      isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::CXXForRangeStmt>(statement);
  for (const clang::Stmt* child : statement->children()) {
    const Jumps inner = jumps_from(child);
    jumps.breaks |= inner.breaks && !is_loop && !isa<clang::SwitchStmt>(statement);
    jumps.continues |= inner.continues && !is_loop;
    jumps.returns |= inner.returns;
  }
  return jumps;
}

Frame::Frame(Reading& reading, Kind frame_kind) : frames(reading.flow.frames), kind(frame_kind) {
  frames.push_back(this);
}

void read_sequence(Reading& reading, Statements statements, ir::Block& block) {
  while (!statements.empty() && reading.flow.is_reachable) {
    const clang::Stmt* first = statements.front();
    if (const auto* choice = first != nullptr ? pointer_choice(reading, first) : nullptr)
      return read_for_each_side(reading, choice, statements, block);
    statements = statements.drop_front();
    if (first == nullptr) continue;
    if (statements.empty() || !jumps_from(first).any() || always_jumps(first)) {
      read_statement(reading, first, block);
      continue;
    }
    const auto* branch = dyn_cast<clang::IfStmt>(first);
    if (const auto* braces = dyn_cast<clang::CompoundStmt>(first)) {
      std::vector<const clang::Stmt*> all(braces->body_begin(), braces->body_end());
      llvm::append_range(all, statements);
      const Deeper deeper(reading, 1);
      return read_sequence(reading, all, block);
    }
    if (branch != nullptr && always_jumps(branch->getThen()))
      return read_if(reading, branch, {.otherwise = statements}, block);
    if (branch != nullptr && always_jumps(branch->getElse()))
      return read_if(reading, branch, {.then = statements}, block);
    return read_with_flag(reading, first, statements, block);
  }
  refuse_labels(reading, statements);
}

void read_jump(Reading& reading, const clang::Stmt* jump, const SourceRange& where,
               ir::Block& block) {
  if (const auto* exit = dyn_cast<clang::ReturnStmt>(jump)) {
    read_return(reading, exit, where, block);
  } else if (isa<clang::BreakStmt>(jump)) {
    leave(reading, {Kind::Loop, Kind::Switch, Kind::Once}, where, block);
  } else {
    leave(reading, {Kind::Iteration, Kind::Once}, where, block);
  }
}

void leave_loop(Reading& reading, const SourceRange& where, ir::Block& block) {
  leave(reading, {Kind::Loop}, where, block);
}

void arrive(Reading& reading, const Frame& frame, const ir::Block& block) {
  std::vector<Values> paths = frame.arrivals;
  if (reading.flow.is_reachable) paths.push_back(values_of(reading, frame.changed));
  reading.flow.is_reachable = !paths.empty();
  if (paths.empty()) return;
  Values agreed = paths.front();
  for (const Values& other : llvm::drop_begin(paths)) agreed = merged(reading, agreed, other);
  restore(reading, outliving(std::move(agreed), block));
}

ir::Sym declare_flag(Reading& reading, const std::string& name, const SourceRange& where,
                     ir::Block& block) {
  ir::Sym flag = declare_local(reading, name, ir::Type::Bool, where, block);
  reading.emit(block, where, ir::Assign{flag, {}, ir::boolean(false)});
  return flag;
}

void emit_unless(Reading& reading, const ir::Sym& flag, ir::Block skippable,
                 const SourceRange& where, ir::Block& block) {
  if (skippable.empty()) return;
  reading.emit(block, where, ir::If{ir::negation(ir::load(flag, {})), std::move(skippable)});
}

bool read_to_the_end(Reading& reading, Statements statements, const ir::Sym& result,
                     ir::Block& block) {
  Flow& flow = reading.flow;
  const llvm::SaveAndRestore reachable(flow.is_reachable, true);
  const llvm::SaveAndRestore nesting(reading.nesting, reading.nesting + 1);
  Frame function(reading, Kind::Function);
  function.result = result;
  read_sequence(reading, statements, block);
  return flow.is_reachable;
}

bool returns_early(const Reading& reading, const clang::Stmt* statement) {
  return jumps_from(statement).returns &&
         (statement != reading.body.body_back() || !isa<clang::ReturnStmt>(statement));
}

void read_rest_of_kernel(Reading& reading, Statements statements, ir::Block& block) {
  const SourceRange where = reading.parsed.where(statements.front());
  ir::Sym result;
  if (const auto type = arithmetic_type(reading.parsed.ast(), reading.function.getReturnType()))
    result = declare_local(reading, "result", *type, where, block);
  if (!read_to_the_end(reading, statements, result, block) && result)
    reading.emit(block, reading.parsed.where(statements.back()), ir::Return{ir::load(result, {})});
}

}  // namespace lw::frontend
