// One run of `loopwright tune`.
#pragma once

#include "tuner/finals.h"

namespace lw::tuner {

struct Request {
  engine::Job job;  ///< With its `script_text`.
  std::string kernel;
  runner::Words compiler;
  runner::Words drivers;
  std::string output;  ///< Where the script will be, which matters to `require`.
  Settings settings;
  std::chrono::steady_clock::time_point start =
      std::chrono::steady_clock::now();  ///< Of the budget.
};

struct Result {
  std::string script;
  Finalist winner;
  std::string arguments;
  /// Nothing for one that could not be timed.
  std::optional<double> first_seconds;
  std::optional<double> original_seconds;

  std::vector<Measurement> measurements;
  std::size_t resumed = 0;  ///< How many of those came from earlier runs.
  bool is_exhaustive = false;
};

/// Writes no file but the records. The winner has been verified.
Result tune(Request request, const Say& say);

}  // namespace lw::tuner
