#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

/// Adds what the statement becomes, which may be nothing, to `block`, with the comments up to its
/// end. Those of a statement that becomes nothing wait for the next.
void read_statement(Reading& reading, const clang::Stmt* statement, ir::Block& block);

/// The condition of an `if`. What must run before it is added to `block`.
ir::Expr read_branch_condition(Reading& reading, const clang::IfStmt* branch, ir::Block& block);

/// Gives the comments that are left before `offset` to the end of `block`, unless it is empty.
void close_block(Reading& reading, std::size_t offset, ir::Block& block);

}  // namespace lw::frontend
