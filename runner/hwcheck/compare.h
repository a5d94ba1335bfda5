// Judging what an instruction gave, and saying so.
#pragma once

#include <optional>
#include <string>

#include "runner/hwcheck/samples.h"
#include "runner/words.h"

namespace lw::runner::hwcheck {

/// How the operand's `actual` elements differ from the description's, if they do. Any NaN equals
/// any NaN. For an approximation, raises `worst_ulps` to the largest error.
std::optional<std::string> difference(const Check& check, const Sample& sample, std::size_t operand,
                                      std::string_view actual, double& worst_ulps);

/// A line for each input.
Words list_inputs(const Check& check, const Sample& sample);

}  // namespace lw::runner::hwcheck
