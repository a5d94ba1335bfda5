// Building, timing or verifying one candidate, in a process of its own and under limits.
#pragma once

#include <functional>
#include <optional>

#include "engine/run.h"
#include "runner/stopwatch.h"
#include "support/diagnostic.h"
#include "tuner/measurement.h"

namespace lw::tuner {

struct Order {
  enum class Action : std::uint8_t { Build, Time, Verify };

  Action action = Action::Build;
  engine::Job job;  ///< With its `script_text`.
  std::string kernel;
  runner::Tools tools;
  runner::Words drivers;
  std::vector<runner::GivenSizes> sizes;
  double limit = 0;        ///< In seconds.
  std::size_t memory = 0;  ///< In megabytes.

  Choices choices;      ///< For `Build`, like the next two.
  runner::Words flags;  ///< For the compiler, after all others.
  /// Codes that need no program.
  std::vector<std::string> known;
  std::string code;  ///< The program to time.
};

struct Answer {
  Verdict verdict = Verdict::Measured;  ///< That means any success.
  Diagnostic error;
  /// The fault lies with the sizes, the tools or the launcher, and not with the candidate.
  bool is_blameless = false;
  double cost = 0;

  Path path;
  std::string code;           ///< As in `Measurement`.
  bool is_unchanged = false;  ///< The script left the file as it was.
  std::string arguments;      ///< Those of each call, if this build made the inputs.

  double seconds = 0;
  std::size_t results = 0;  ///< A hash of what the calls computed.
  bool took_fast_path = false;
};

/// Programs and inputs stay in the workspace. Several threads may call this at once.
Answer run_trial(const runner::Workspace& workspace, const Order& order);
std::string program_path(const runner::Workspace& workspace, const std::string& code);

/// The command by which the tool calls itself, to have `serve_trial` run.
inline constexpr std::string_view kTrialCommand = "tune-trial";
/// Runs the order's script, and readies its result for the runner.
using MakeSubjects = std::function<std::vector<runner::Subject>(const Order&)>;
/// Reads an order from standard input, and writes the answer to standard output.
void serve_trial(const MakeSubjects& make_subjects);

}  // namespace lw::tuner
