// Statements. docs/semantics.md gives their meaning.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "ir/expr.h"

namespace lw::ir {

struct Instruction;
struct Pragma;
struct StmtNode;

using Stmt = std::shared_ptr<const StmtNode>;
using Block = std::vector<Stmt>;

/// Names one statement through all later edits. Ids start at 1 and are never reused.
using StmtId = std::uint32_t;

/// Who runs a loop's iterations. Its meaning is sequential at every level.
enum class Level : std::uint8_t { Serial, Threads, GpuBlocks, GpuWarpGroups, GpuWarps, GpuLanes };

/// Runs `body` for `counter` = lower, ..., upper - 1. The body writes nothing that the bounds read.
struct For {
  Sym counter;
  Expr lower;
  Expr upper;
  Block body;
  Level level = Level::Serial;
  std::string label;
  /// If above 1, the compiler is asked to unroll the loop this many times.
  int unroll_hint = 0;
  /// If not empty, the loop is printed as a function of this name.
  std::string function;
  /// What the source said of it in an OpenMP directive, or null.
  std::shared_ptr<const Pragma> pragma;
};

struct If {
  Expr condition;
  Block then;
  Block otherwise;
};

struct Assign {
  Sym buffer;
  std::vector<Expr> index;
  Expr value;  ///< Of the buffer's type.
  /// A reduction that threads may do at the same time.
  bool is_atomic = false;
};

/// Declares an uninitialised local that lives to the end of the block.
struct Alloc {
  Sym buffer;
};

/// One hardware instruction, with an argument for each of its parameters. The argument for an
/// array parameter is the `Load` of its first element; it extends along the last dimension.
struct Call {
  std::shared_ptr<const Instruction> instruction;
  std::vector<Expr> arguments;
};

/// Only as the last statement of a kernel.
struct Return {
  Expr value;
};

/// Source text that is not understood and may do anything. No rewrite moves or copies it.
struct Opaque {
  std::string reason;
};

/// Comments keep their delimiters and hold no final line end.
struct Comments {
  std::vector<std::string> before;
  std::string beside;              ///< At the end of the statement's first line.
  std::vector<std::string> after;  ///< Between the last statement of a block and its brace.
};

struct Origin {
  SourceRange where;  ///< The source that this statement came from, through any rewrites.
  Comments comments;
  int step = 0;  ///< The schedule step that made it, from 1; 0 for the source's own.
  /// The helpers whose calls it was expanded from, outermost first.
  std::vector<std::string> expanded_from;
};

using StmtKind = std::variant<For, If, Assign, Alloc, Call, Return, Opaque>;

struct StmtNode {
  StmtId id = 0;
  Origin origin;
  StmtKind node;
};

/// The statement's node if it is a `Node`, else null.
template <class Node>
const Node* as(const Stmt& stmt) {
  return std::get_if<Node>(&stmt->node);
}

Stmt make_stmt(StmtId id, Origin origin, StmtKind node);
/// The same statement (its id and origin) with other contents.
Stmt with_node(const Stmt& stmt, StmtKind node);
Stmt with_body(const Stmt& loop, Block body);
Stmt with_comments(const Stmt& stmt, Comments comments);

}  // namespace lw::ir
