// What is known while one function is read.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "frontend/comments.h"
#include "frontend/parse.h"
#include "ir/interval.h"
#include "ir/kernel.h"

namespace lw::frontend {

/// An object in a buffer: one element, or a part that takes more subscripts.
struct Place {
  ir::Sym buffer;
  std::vector<ir::Expr> index;  ///< As C subscripts it, whatever shape was declared.
  /// Reached through a pointer, with which programs do walk from one row into the next.
  bool may_leave_row = false;
};

/// Arithmetic on it moves the last subscript of its target.
struct Pointer {
  Place target;
};

/// A variable that stands for an expression: a parameter, a counter or a folded local.
struct Folded {
  ir::Expr value;
};

/// A counter, anywhere but in the body of a loop that it counts.
struct IdleCounter {};

using Binding = std::variant<Folded, Place, Pointer, IdleCounter>;

struct Reading {
  /// Refuses a function that nests too deeply to be read by recursion.
  Reading(const Parsed& file, const clang::FunctionDecl& definition);

  /// Null for a variable that the function has not declared.
  const Binding* find(const clang::VarDecl* variable) const;
  /// Adds to what must hold before the next statement.
  void oblige(const ir::Expr& condition, std::string otherwise);
  /// The next statement's id, which takes on the obligations that wait.
  ir::StmtId next_id();
  void emit(ir::Block& block, const SourceRange& where, ir::StmtKind node);

  const Parsed& parsed;
  const clang::FunctionDecl& function;
  const clang::CompoundStmt& body;
  /// Empty for an instruction, whose text is never edited.
  std::span<const Token> tokens;
  CommentQueue comments;

  std::set<const clang::VarDecl*> reassigned;
  std::set<const clang::VarDecl*> outer_counters;  ///< Declared before the loops that they count.
  std::map<const clang::VarDecl*, Binding> bindings;
  std::map<ir::Sym, ir::Interval> counter_ranges;
  /// Still open to change: annotations give the shapes, and the body says which are written.
  std::vector<std::shared_ptr<ir::Symbol>> parameters;
  std::vector<ir::Obligation> obligations;
  ir::StmtId last_id = 0;
  int nesting = 0;  ///< Loops, branches and blocks around the statement being read.
};

}  // namespace lw::frontend
