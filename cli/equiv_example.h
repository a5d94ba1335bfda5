// An input on which two kernels differ: compiling and running it, and putting it into words.
#pragma once

#include "cli/output.h"
#include "engine/equiv.h"

namespace lw::cli {

struct Confirmation {
  bool is_confirmed = false;
  std::vector<std::string> input;    ///< In lines.
  std::vector<std::string> outcome;  ///< What happened, or why nothing is confirmed.
  Json arguments;
};

/// What the IR says that the second kernel does.
std::string expectation(const checker::equiv::Pair& pair, const checker::equiv::Example& example);

Confirmation confirm(const engine::EquivQuestion& question, const checker::equiv::Example& example,
                     const runner::Tools& tools);

/// Runs both on a few calls, in search of an aligned move that only the second fails on.
std::optional<Confirmation> find_misalignment(const engine::EquivQuestion& question,
                                              const runner::Tools& tools, bool are_aligned);

}  // namespace lw::cli
