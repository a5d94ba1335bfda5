#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

/// Adds what the statement becomes, which may be nothing, to `block`, with the comments up to its
/// end. Those of a statement that becomes nothing wait for the next.
void read_statement(Reading& reading, const clang::Stmt* statement, ir::Block& block);

/// A loop's body, a branch, or a block that stands alone.
ir::Block read_block(Reading& reading, const clang::Stmt* statement);

/// A declaration or an expression in the head of a loop or a branch. It may be null.
void read_clause(Reading& reading, const clang::Stmt* clause, ir::Block& block);

/// An expression whose value is not used.
void read_effect(Reading& reading, const clang::Expr* expr, const SourceRange& where,
                 ir::Block& block);

/// With its semicolon. For a statement inside a macro, that of the macro's use.
SourceRange statement_where(const Reading& reading, const clang::Stmt* statement);

/// Takes the comments up to the end of a statement or of its head, and the one beside that.
void take_comments(Reading& reading, std::size_t end, ir::Comments& comments);

/// Gives the comments that are left before `offset` to the end of `block`, unless it is empty.
void close_block(Reading& reading, std::size_t offset, ir::Block& block);

}  // namespace lw::frontend
