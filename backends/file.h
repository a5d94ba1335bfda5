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
  /// As the front end gave it. Only a kernel with vectors needs this.
  std::optional<ir::Kernel> as_read;
};

/// What a script made of the file's kernels for one target, at one vector length.
struct Version {
  std::shared_ptr<const ir::Target> target;
  std::vector<Scheduled> kernels;
  /// Whether the file has other targets too, and so is built without this one's flags.
  bool is_one_of_several = false;
};

/// For a caller whose `target` outlives the result.
std::vector<Version> sole_version(const ir::Target& target, std::vector<Scheduled> kernels);

enum class Placement : std::uint8_t {
  Instead,
  Beside,  ///< Under an `#if` for the target, with the original's text in the other branch.
  Plain,   ///< As new source: with no marks, no guards and no fallback.
};

struct PrintOptions {
  /// If not empty, a statement to run each time a region takes its new code, not its fallback.
  std::string fast_path_probe;
  /// If not empty, only the target with this `presence_macro` runs it.
  std::string probed_target;
  Placement placement = Placement::Instead;
  /// If not null, takes the guards that plain code leaves out.
  std::vector<std::string>* unchecked = nullptr;
};

/// The text of `file` with the changed region of each kernel replaced. A machine runs the first
/// version that it can, and else the original.
std::string print_file(const SourceFile& file, const std::vector<Version>& versions,
                       checker::Solver& solver, const PrintOptions& options = {});

/// What a compiler needs to build that text: "-ffp-contract=off", the flags of a sole target if an
/// instruction is used, and "-fopenmp" if threads are. If a GPU is used, they are nvcc's.
std::vector<std::string> compiler_flags(const std::vector<Version>& versions);

}  // namespace lw::backends
