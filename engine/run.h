// One run, from a source file and a script to scheduled kernels.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backends/file.h"
#include "ir/function.h"
#include "ir/target.h"
#include "rewrites/trace.h"
#include "support/diagnostic.h"

namespace lw::engine {

struct Job {
  std::string source;           ///< A path.
  std::string script;           ///< A path, or empty for none.
  std::string target = "host";  ///< One or more, parted by commas.
  std::vector<std::string> compiler_flags;
  /// Libraries that describe the source's intrinsics, which are searched before the bundled ones.
  std::vector<std::string> source_libraries;
  /// If not empty, the script itself; `script` is then only its name.
  std::string script_text;
};

struct Outcome {
  /// What the script did for one version.
  struct Run {
    /// Those that it opened, in that order, as it left them.
    std::vector<ir::Function> functions;
    /// For each function, the name that the script gave and its steps.
    std::vector<std::pair<std::string, std::vector<rewrites::TracedStep>>> histories;
    std::string result;  ///< The string that the script returned, if any.
  };

  std::shared_ptr<const SourceFile> source;
  /// At least one, in the order of preference. Each region has been proved again as a whole.
  std::vector<backends::Version> versions;
  std::vector<Run> runs;  ///< One for each of those.
  std::size_t steps = 0;
  std::shared_ptr<checker::Solver> solver;

  /// The primitive steps, as a script that replays to the same bytes without the library.
  std::string trace() const;
  std::string text(const backends::PrintOptions& options = {}) const;
};

/// Runs the job's script. Writes no file. What the script prints goes to standard error.
Outcome run(const Job& job);

/// The folder that holds <loopwright.h>.
std::string include_folder();

}  // namespace lw::engine
