// One run, from a source file and a script to scheduled kernels.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backends/file.h"
#include "ir/target.h"
#include "rewrites/schedule.h"
#include "support/diagnostic.h"

namespace lw::engine {

struct Job {
  std::string source;  ///< A path.
  std::string script;  ///< A path, or empty for none.
  std::string target = "host";
  std::vector<std::string> compiler_flags;
};

struct Outcome {
  std::shared_ptr<const SourceFile> source;
  ir::Target target;
  /// Those that the script opened, in that order, each proved again as a whole.
  std::vector<backends::Scheduled> kernels;
  /// For each kernel, the name that the script gave and its last step.
  std::vector<std::pair<std::string, std::shared_ptr<const rewrites::Step>>> histories;
  std::size_t steps = 0;
  std::shared_ptr<checker::Solver> solver;

  /// The primitive steps, as a script that replays to the same bytes without the library.
  std::string trace() const;
  std::string text(const backends::PrintOptions& options = {}) const;
};

/// Runs the job's script. Writes no file. What the script prints goes to standard error.
Outcome run(const Job& job);

/// A function with a loop: read, or with the reason why not.
struct Survey {
  std::string name;
  std::variant<ir::Kernel, Diagnostic> reading;
};

/// Reads the function `name` without a script, or every function with a loop if `name` is empty.
std::vector<Survey> survey(const Job& job, const std::string& name);

/// The folder that holds <loopwright.h>.
std::string include_folder();

}  // namespace lw::engine
