// The IR's meaning, executed: C's arithmetic exactly, and a stop at any undefined behaviour.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ir/kernel.h"
#include "ir/scalar.h"

namespace lw::ir {

/// One element of memory. The times are those of its accesses, and 0 stands for never.
struct Cell {
  std::int64_t bits = 0;
  std::uint32_t read_at = 0;
  std::uint32_t written_at = 0;
  std::uint32_t updated_at = 0;  ///< By an atomic reduction.

  bool was_written() const { return written_at != 0 || updated_at != 0; }
  bool was_accessed() const { return read_at != 0 || was_written(); }
};

/// A scalar's value, or a pointer to the cell `start` of an object that fills [begin, end).
struct Argument {
  Scalar value;
  std::int64_t begin = 0;
  std::int64_t start = 0;
  std::int64_t end = 0;
};

struct Inputs {
  std::vector<Argument> arguments;  ///< One for each parameter.
  std::vector<Cell> memory;
};

enum class Ending : std::uint8_t {
  Returned,
  OutOfBounds,
  Uninitialised,
  Arithmetic,    ///< Overflow, division by zero, or a shift or conversion out of range.
  Precondition,  ///< Of an instruction.
  Race,
  GaveUp,  ///< Too many steps, too much scratch, or an opaque statement.
};

struct Execution {
  Ending ending = Ending::Returned;
  std::string fault;  ///< What happened, and where, if it did not return.
  std::vector<Cell> memory;
  std::optional<Scalar> result;
  std::int64_t steps = 0;  ///< Statements run.
};

/// Runs the body without testing the kernel's facts. Parallel loops run in order.
Execution interpret(const Kernel& kernel, const Inputs& inputs, std::int64_t most_steps);

using Valuation = std::vector<std::pair<Sym, Scalar>>;

/// The value of an expression that reads no memory; nothing where it is undefined.
std::optional<Scalar> evaluate(const Expr& expr, const Valuation& values);

}  // namespace lw::ir
