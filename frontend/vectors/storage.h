// Where vectors are kept. A variable is a local array with one more dimension, for its lanes. A
// place of a vector, or a pointer to one, is a row of such an array or else the first of a run of
// numbers in any array.
#pragma once

#include "frontend/vectors/lane_loops.h"
#include "frontend/vectors/layout.h"
#include "ir/vector_use.h"

namespace lw::frontend {

/// A region cannot have one as a parameter. The real obstacle is what made it a region.
inline constexpr const char* kOuterVector = "a vector that is declared outside the region";

/// Thrown when an array of lanes had better have another type. The kernel is then read again.
struct LaneLesson {
  std::string text;
};

struct Vectors {
  struct Local {
    std::string key;          ///< Of what defined it.
    bool is_decided = false;  ///< Its type of lane may no longer change.
    bool is_typeless = false;
    std::optional<Vector> constant;  ///< If it has one, the array is not in the IR.
  };

  std::map<ir::Sym, Local> locals;
  std::map<const clang::Stmt*, VectorHabits> habits;
  /// A variable's array from before a block that has given it another for a while.
  std::map<std::pair<const clang::Stmt*, Variable>, Binding> outer;
  /// The lanes of the mask that each call last gave.
  std::map<const clang::Expr*, Vector> masks;
  std::vector<ir::AlignedArray> aligned_arrays;
  std::set<std::size_t> libraries;  ///< In which its intrinsics were found.
};

/// Made at the first use, so that a kernel without vectors has none.
Vectors& vectors_of(Reading& reading);

/// A new variable, or a helper's parameter, with this value or none.
Place define_vectors(Reading& reading, Variable variable, const std::optional<Vector>& value,
                     const clang::Expr* use, ir::Block& block);
/// An argument's value, where the helper cannot change it.
Place pass_vectors(Reading& reading, Variable parameter, const clang::Expr* argument);
/// The parameter that takes that value: a copy, if the helper may change it.
Place receive_vectors(Reading& reading, Variable parameter, const Place& passed, ir::Block& block);
Vector load_vectors(Reading& reading, const Place& place, const clang::Expr* object);
/// `assignment` stores `value` to `target`, which is at `place`. Gives where the value now is.
Place assign_vectors(Reading& reading, const clang::Expr* assignment, const clang::Expr* target,
                     Place place, const Vector& value);

/// The first number that `pointer` leads to. Memory that has no type of number is taken as `type`.
Pointer first_number(Reading& reading, Pointer pointer, ir::Type type, const clang::Expr* use);
/// The `Load` of the number so many places after that.
ir::Expr number_at(Reading& reading, const Pointer& first, const ir::Expr& distance,
                   const clang::Expr* use);

// What the rest of the front end asks. Each gives nothing if no vector is involved.

/// A lane, a member of a tuple or a union, or a temporary.
std::optional<Place> read_vector_place(Reading& reading, const clang::Expr* object);
/// A cast, the decay of an array, or `&`.
std::optional<Pointer> read_vector_pointer(Reading& reading, const clang::Expr* pointer);
/// `distance` objects of the type `pointee`, in the steps of the pointer's last subscript.
ir::Expr in_steps_of(const Reading& reading, const Pointer& pointer, clang::QualType pointee,
                     const ir::Expr& distance);

}  // namespace lw::frontend
