// A kernel with its symbols numbered and its subscripts flattened, so that it runs quickly.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/kernel.h"
#include "ir/scalar.h"

namespace lw::runner {

using ir::Scalar;

struct Term {
  enum class Form : std::uint8_t { Variable, Load, Operation };
  Form form = Form::Variable;
  ir::OpKind kind = ir::OpKind::Add;
  ir::Type type = ir::Type::Index;
  std::size_t slot = 0;        ///< Of the variable or the buffer.
  std::vector<Term> operands;  ///< A load has one: its offset.
};

struct Step {
  enum class Form : std::uint8_t { For, If, Assign, Alloc, Return };
  Form form = Form::Assign;
  std::size_t slot = 0;  ///< Of the counter or the buffer.
  /// The bounds; the condition; the offset and the value; the extents; or the result.
  std::vector<Term> terms;
  std::vector<Step> body;
  std::vector<Step> otherwise;
};

/// A parameter's position is its slot, among the variables and the buffers alike.
struct Bytecode {
  std::vector<Step> steps;
  std::vector<Scalar> variables;  ///< Constants are variables that start with their value.
  std::vector<ir::Sym> buffers;
};

/// The kernel holds no opaque statement.
Bytecode to_bytecode(const ir::Kernel& kernel);

}  // namespace lw::runner
