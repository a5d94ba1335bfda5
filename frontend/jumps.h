// `break`, `continue` and `return`. The IR has none: what a jump skips goes under a condition.
#pragma once

#include "frontend/changes.h"
#include "frontend/variables.h"

namespace lw::frontend {

/// The kinds of jump that may leave a statement.
struct Jumps {
  bool breaks = false;
  bool continues = false;
  bool returns = false;

  bool any() const { return breaks || continues || returns; }
};

Jumps jumps_from(const clang::Stmt* statement);

/// A statement that jumps may leave. It is on `Flow::frames` while it lives.
struct Frame {
  enum class Kind : std::uint8_t {
    Function,
    Loop,
    Iteration,
    Switch,
    Once,     ///< `do { } while (0)`
    Skipper,  ///< One whose jumps skip the statements after it.
  };

  Frame(Reading& reading, Kind frame_kind);
  ~Frame() { frames.pop_back(); }
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

  std::vector<Frame*>& frames;
  Kind kind;
  ir::Sym flag;     ///< If not null, each jump that leaves sets it.
  ir::Sym result;   ///< Of a function that has one.
  ir::Sym counter;  ///< Of a loop.
  /// The variables that a loop has borrowed, which `break` stores.
  std::vector<std::pair<Variable, ir::Sym>> borrowed;
  /// What the statement changes, and their values at each jump to its end.
  std::vector<Variable> changed;
  std::vector<Values> arrivals;
};

/// Reads statements that follow one another, as far as they can be reached.
void read_sequence(Reading& reading, Statements statements, ir::Block& block);

/// Reads `break`, `continue`, or a `return` that ends a `Function` frame.
void read_jump(Reading& reading, const clang::Stmt* jump, const SourceRange& where,
               ir::Block& block);
/// Leaves the innermost loop, as `break` would.
void leave_loop(Reading& reading, const SourceRange& where, ir::Block& block);

/// Goes on after `frame`, which became `block`, with what its jumps and its end agree on.
void arrive(Reading& reading, const Frame& frame, const ir::Block& block);

/// A new flag, which is false.
ir::Sym declare_flag(Reading& reading, const std::string& name, const SourceRange& where,
                     ir::Block& block);
/// Adds `skippable` to `block`, to run unless the flag is set.
void emit_unless(Reading& reading, const ir::Sym& flag, ir::Block skippable,
                 const SourceRange& where, ir::Block& block);

/// Reads the rest of a function, whose `return`s store to `result` if that is not null. Says
/// whether its end can be reached.
bool read_to_the_end(Reading& reading, Statements statements, const ir::Sym& result,
                     ir::Block& block);

/// For a statement at the top level of the kernel.
bool returns_early(const Reading& reading, const clang::Stmt* statement);
/// Reads such a statement and all after it. Ends in a `Return` if they always give a result.
void read_rest_of_kernel(Reading& reading, Statements statements, ir::Block& block);

}  // namespace lw::frontend
