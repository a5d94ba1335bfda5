// What a kernel's source says beside its statements, and what its reading took for granted.
#pragma once

#include <string>
#include <vector>

#include "ir/kernel.h"
#include "ir/pragma.h"

namespace lw::ir {

/// A constant condition in the kernel's language, such as `N == 64`, that held when it was read.
struct StaticFact {
  std::string condition;
  std::size_t offset = 0;  ///< Of the first statement that rests on it.
  bool needs_type_traits = false;
  bool is_of_the_machine = false;  ///< About a macro that each machine defines in its own way.
};

/// A constant array of numbers outside the function. The kernel takes it as one more parameter.
struct ConstantTable {
  std::string home;  ///< As in that parameter's `Access`.
  std::vector<Expr> elements;
};

struct VectorUse;

struct Premises {
  std::vector<StaticFact> static_facts;
  /// The `assert` statements that come before all work. They have no meaning in the IR.
  std::vector<SourceRange> entry_asserts;
  std::vector<Permission> permissions;
  bool is_c99 = false;  ///< Or older: the C library declares no `aligned_alloc`.
  std::vector<ConstantTable> tables;
  std::shared_ptr<const VectorUse> vectors;  ///< Null if the source uses none.
};

/// Empty ones for a kernel without source.
const Premises& premises_of(const Kernel& kernel);

}  // namespace lw::ir
