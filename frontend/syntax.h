// Questions about Clang's tree that need no IR.
#pragma once

#include <functional>
#include <string>

#include "frontend/clang.h"

namespace lw::frontend {

/// Visits `root` and all below it, in no set order and without recursion. The root's depth is 0.
void for_each_node(const clang::Stmt* root,
                   const std::function<void(const clang::Stmt*, int depth)>& visit);

/// Visits the declarations of a scope and of the namespaces and classes in it, in source order.
void for_each_declaration(const clang::DeclContext& scope,
                          const std::function<void(const clang::Decl*)>& visit);

/// The variable that the expression names, parentheses and implicit conversions aside, or null.
const clang::VarDecl* named_variable(const clang::Expr* expr);

/// What an assignment, `++` or `--` stores to; null for any other node.
const clang::Expr* store_target(const clang::Stmt* node);

/// "shape" for `lw::shape` or C's `lw_shape`, and so on; empty unless a Loopwright header
/// declares it.
std::string loopwright_name(const clang::NamedDecl* declaration);

/// For messages.
std::string type_name(clang::QualType type);

/// A noun phrase for a construct that is not read, such as "a 'goto'".
std::string describe(const clang::Stmt* node);

}  // namespace lw::frontend
