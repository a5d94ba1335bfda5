// What is known while one function is read.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "frontend/comments.h"
#include "frontend/flow.h"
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

/// A variable that changes, where its value is not known: see flow.h.
struct IdleCounter {};

using Binding = std::variant<Folded, Place, Pointer, IdleCounter>;

struct Objects;
struct Vectors;

struct Reading {
  /// Refuses a function that nests too deeply to be read by recursion.
  Reading(const Parsed& file, const clang::FunctionDecl& definition);
  /// For a region: `statements` stands in for the function's body, and nothing else is surveyed.
  /// The caller binds the variables from outside, as if they were parameters.
  Reading(const Parsed& file, const clang::FunctionDecl& definition,
          const clang::CompoundStmt& statements);

  /// Notes what the kernel's or a helper's body assigns, and returns the depth of its tree.
  int survey(const clang::FunctionDecl& definition) { return survey(definition.getBody()); }
  int survey(const clang::Stmt* statements);
  /// Null for a variable that the function has not declared. Refuses an `unreadable` one.
  const Binding* find(const clang::VarDecl* variable) const;
  /// Adds to what must hold before the next statement.
  void oblige(const ir::Expr& condition, std::string otherwise);
  /// The next statement's id, which takes on the obligations that wait.
  ir::StmtId next_id();
  /// The next statement's origin, which takes on the `dissolved` calls.
  ir::Origin origin(const SourceRange& where);
  void emit(ir::Block& block, const SourceRange& where, ir::StmtKind node);

  const Parsed& parsed;
  const clang::FunctionDecl& function;
  const clang::CompoundStmt& body;
  /// Empty for an instruction or a helper, whose text is never edited.
  std::span<const Token> tokens;
  CommentQueue comments;

  std::set<const clang::VarDecl*> reassigned;
  std::set<const clang::VarDecl*> outer_counters;  ///< Declared before the loops that they count.
  std::map<const clang::VarDecl*, Binding> bindings;
  /// Variables from outside a region that could not be bound, which matters only if one is used.
  std::map<const clang::VarDecl*, Diagnostic> unreadable;
  Flow flow;
  std::map<ir::Sym, ir::Interval> counter_ranges;
  /// Still open to change: annotations give the shapes, and the body says which are written.
  std::vector<std::shared_ptr<ir::Symbol>> parameters;
  std::vector<ir::Obligation> obligations;
  ir::StmtId last_id = 0;
  int nesting = 0;  ///< Loops, branches and blocks around the statement being read.
  int depth = 0;    ///< Of the trees being read, the helpers' included.

  /// In a kernel's statements. Instructions and annotations use no globals and no helpers.
  bool is_kernel = false;
  std::vector<std::shared_ptr<ir::Symbol>> globals;
  std::set<const clang::VarDecl*> unchanging;  ///< Outer scalars that are read as parameters.
  std::shared_ptr<Objects> objects;
  std::shared_ptr<Vectors> vectors;  ///< Null until one is met.
  std::set<std::string> lessons;     ///< See lessons.h.

  std::vector<const clang::FunctionDecl*> helpers;  ///< Being expanded, outermost first.
  std::vector<std::string> dissolved;  ///< Those that became expressions since the last statement.
  int expansions = 0;
  /// Takes the statements that must run before the expression being read. Null where that is not
  /// evaluated exactly once.
  ir::Block* prefix = nullptr;
  /// An expression whose statement reads no memory outside it.
  const clang::Expr* whole_value = nullptr;
};

/// Adds to `Reading::depth` while it lives. Refuses what nests too deeply to be read by recursion.
class Deeper {
 public:
  Deeper(Reading& reading, int levels);
  ~Deeper() { reading_.depth -= levels_; }
  Deeper(const Deeper&) = delete;
  Deeper& operator=(const Deeper&) = delete;

 private:
  Reading& reading_;
  int levels_;
};

}  // namespace lw::frontend
