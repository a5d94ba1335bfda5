// Inputs for a check, each with what the description makes of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/scalar.h"
#include "runner/hwcheck/check.h"

namespace lw::runner::hwcheck {

struct Contents {
  ir::Scalar scalar;
  /// The elements. For a pointer, only from the first that the description touches to the last.
  std::string before;
  std::string after;       ///< Empty unless it is written. An approximation gives doubles.
  std::int64_t first = 0;  ///< The subscript of the first element.
};

struct Sample {
  std::size_t variant = 0;
  std::vector<Contents> operands;
};

struct Samples {
  std::vector<Sample> valid;
  std::string mistake;     ///< Of the description itself, such as a lane that it does not set.
  std::string last_fault;  ///< Why the latest invalid input was so.
};

/// The same on every run. `effort` multiplies their number.
Samples make_samples(const Check& check, int effort);

/// The bits of an element.
std::int64_t element_at(std::string_view bytes, std::size_t number, ir::Type type);

}  // namespace lw::runner::hwcheck
