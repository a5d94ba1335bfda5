// Loops in Clang's tree, whether or not they can be read.
#pragma once

#include <set>

#include "frontend/parse.h"
#include "ir/function.h"

namespace lw::frontend {

/// Not for `do { ... } while (0)`.
bool is_loop(const clang::Stmt* node);
bool holds_loop(const clang::Stmt* root);
/// The loops, and every node that has one below it.
std::set<const clang::Stmt*> holders_of_loops(const clang::Stmt* root);

/// The statement inside any labels, attributes and OpenMP constructs.
const clang::Stmt* unwrapped(const clang::Stmt* statement);

/// Without obstacles or a label.
ir::UnreadLoop unread_loop(const Parsed& parsed, const clang::Stmt* loop);

}  // namespace lw::frontend
