// A run, step by step: which line of the script took each, what it proved and what it left.
#pragma once

#include <string>
#include <vector>

#include "checker/ledger.h"
#include "engine/run.h"

namespace lw::engine {

struct Journal {
  struct Step {
    rewrites::TracedStep traced;
    /// The lines of the user's code that led to it, the script's own first.
    std::vector<SourceRange> lines;
    ir::Function after;
    std::vector<checker::RuledOut> ruled_out;
    std::size_t questions = 0;  ///< Put to the solver.
  };

  /// One function, for one version of the output.
  struct Chapter {
    std::shared_ptr<const ir::Target> target;
    ir::Function before;
    std::vector<Step> steps;  ///< Without those that `k:try` undid.
    /// By the proof of the whole result.
    std::vector<checker::RuledOut> ruled_out;
  };

  std::vector<Chapter> chapters;
};

/// As `run(job)`. If that fails, the journal has the steps before the failing call.
Outcome run(const Job& job, Journal& journal);

}  // namespace lw::engine
