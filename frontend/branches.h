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

using SideReader = std::function<void(ir::Block&)>;

/// Adds an `If` to `block`, and goes on with the values that its sides leave in `changed`.
void read_sides(Reading& reading, const ir::Expr& condition, ir::Origin origin,
                const std::vector<Variable>& changed, const SideReader& then,
                const SideReader& otherwise, ir::Block& block);

}  // namespace lw::frontend
