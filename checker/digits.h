// Counters that subscripts take apart, as they do after `collapse`.
#pragma once

#include <optional>

#include "checker/effects.h"

namespace lw::checker {

struct InDigits {
  Access access;  ///< With a loop for each digit in place of the counter's, and linear in those.
  ir::Sym counter;
  ir::Expr value;  ///< Of the counter, in its digits.
};

/// Splits the first counter with a constant range whose quotients and remainders the subscripts
/// use. The result serves only to guess with: it may have more iterations than the access.
std::optional<InDigits> in_digits(const Access& access);

}  // namespace lw::checker
