// `if` and `switch`.
#pragma once

#include <functional>

#include "frontend/changes.h"
#include "frontend/reading.h"

namespace lw::frontend {

/// The statements after an `if`, for the side that does not jump over them.
struct Sequels {
  Statements then;
  Statements otherwise;
};

void read_if(Reading& reading, const clang::IfStmt* branch, const Sequels& sequels,
             ir::Block& block);

void read_switch(Reading& reading, const clang::SwitchStmt* choice, ir::Block& block);

/// The `?:` that gives the pointer which the statement declares or assigns, unless its sides are
/// being read already; else null.
const clang::ConditionalOperator* pointer_choice(const Reading& reading, const clang::Stmt* first);
/// Reads the statements, of which the first holds `choice`, once for each of its sides.
void read_for_each_side(Reading& reading, const clang::ConditionalOperator* choice,
                        Statements statements, ir::Block& block);

using SideReader = std::function<void(ir::Block&)>;

/// Adds an `If` to `block`, and goes on with the values that its sides leave in `changed`.
void read_sides(Reading& reading, const ir::Expr& condition, ir::Origin origin,
                const std::vector<Variable>& changed, const SideReader& then,
                const SideReader& otherwise, ir::Block& block);

}  // namespace lw::frontend
