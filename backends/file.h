// From scheduled kernels to the text of the new file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checker/solver.h"
#include "ir/kernel.h"

namespace lw::ir {
struct Target;
}  // namespace lw::ir

namespace lw::backends {

/// Both kernels have the same parameters and source. A top-level statement that the schedule left
/// alone is the same object in both bodies.
struct Scheduled {
  ir::Kernel before;  ///< As `checker::prepare` left it.
  ir::Kernel after;   ///< With the script's facts and opt-ins too.
  /// Loops within whose single iterations alone accesses have traded places, if that is known.
  std::optional<std::vector<ir::StmtId>> reordered_within;
};

struct PrintOptions {
  /// If not empty, a statement to run each time a region takes its new code, not its fallback.
  std::string fast_path_probe;
};

/// The text of `file` with the changed region of each kernel replaced.
std::string print_file(const SourceFile& file, const std::vector<Scheduled>& kernels,
                       const ir::Target& target, checker::Solver& solver,
                       const PrintOptions& options = {});

/// What a compiler needs to build that text: "-ffp-contract=off", the target's flags if an
/// instruction is used, and "-fopenmp" if threads are.
std::vector<std::string> compiler_flags(const std::vector<Scheduled>& kernels,
                                        const ir::Target& target);

}  // namespace lw::backends
