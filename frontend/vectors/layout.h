// C's types that hold vectors, and what functions do with variables of those types.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "frontend/clang.h"
#include "ir/type.h"

namespace lw::frontend {

/// Whether it is a vector, an array of them, a plain struct of nothing else, or a union of vectors,
/// numbers and arrays of numbers. Such an object is read as one run of lanes.
bool is_vector_data(clang::QualType type);
/// The same, through any pointers and references.
bool leads_to_vectors(clang::QualType type);
/// The type of the first number in it; in a union, of the first that is in no vector.
clang::QualType lane_type(const clang::ASTContext& ast, clang::QualType type);
std::size_t size_of(const clang::ASTContext& ast, clang::QualType type);
clang::QualType c_type(const clang::ASTContext& ast, ir::Type type);

/// What a function does with its own vector variables.
struct VectorHabits {
  explicit VectorHabits(const clang::Stmt* body);

  /// An assignment that stands directly in a block which always runs from top to bottom.
  struct Assignment {
    const clang::Stmt* block = nullptr;
    /// Code outside the block may see its value, so that must go to the variable's outer array.
    bool is_last = false;
  };

  std::set<const clang::VarDecl*> assigned;
  std::set<const clang::VarDecl*> escaped;  ///< Used otherwise than read or assigned whole.
  std::map<const clang::Expr*, Assignment> assignments;
};

}  // namespace lw::frontend
