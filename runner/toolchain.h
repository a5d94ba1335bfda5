// How code for a target is built on this host, and on what it can run.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runner/machine.h"
#include "runner/process.h"

namespace lw::ir {
struct Target;
}  // namespace lw::ir

namespace lw::runner {

/// One executable.
struct Build {
  std::string name;    ///< In the workspace.
  std::string source;  ///< The path of the one file that may use the target's instructions.
  Words flags;
  Words objects;
};

class Toolchain {
 public:
  struct Needs {
    bool is_c = false;
    bool clang = false;  ///< Even if the target does not ask for it.
    /// If the caller avoids what this processor lacks, the features that it needs all the same.
    std::optional<Words> features;
    /// A source that ends in ".cu" is built for the emulation, and for a GPU if one can be had.
    bool cuda = false;
    bool only_gpu = false;  ///< It is not built for the emulation if there is a GPU.
  };

  /// A compiler or emulator that is not installed is bad input.
  Toolchain(std::shared_ptr<const ir::Target> target, const Tools& tools, const Needs& needs);

  std::string compiler() const;
  /// Whether programs are built for this processor as they are and run on it, so that sanitizers
  /// and `-march=native` work.
  bool is_native() const { return route_ == Route::Native; }
  /// Whether they are built for another architecture.
  bool is_foreign() const { return is_foreign_; }
  /// Whether nvcc, too, compiles CUDA sources.
  bool has_nvcc() const { return !nvcc_.empty(); }
  /// The best first, but the emulation of CUDA before a GPU. A length-agnostic target gets
  /// `lengths` or more, where they can be had.
  std::vector<Machine> machines(std::size_t lengths) const;

  /// Compiles a file without the target's instructions to `name`.o, in C if it ends in ".c".
  /// Returns the object's path; a failure is bad input.
  std::string compile(const Workspace& workspace, const std::string& name, const std::string& path,
                      const Words& flags) const;
  /// What every program links with: the library's own sources, compiled.
  Words library_objects(const Workspace& workspace) const;
  /// Runs the builds side by side.
  std::vector<Exit> build(const Workspace& workspace, std::span<const Build> builds) const;

 private:
  enum class Route : std::uint8_t { Native, Emulated, Lowered, Launched, Cuda };

  Words find_compiler(bool is_c, bool needs_clang) const;
  Words usable(const Words& flags) const;
  Words host_flags() const;
  Words link_flags() const;
  std::vector<Exit> build_lowered(const Workspace& workspace, std::span<const Build> builds) const;
  std::vector<Exit> build_plainly(const Workspace& workspace, std::span<const Build> builds) const;
  Exit build_cuda(const Workspace& workspace, const Build& build) const;

  std::shared_ptr<const ir::Target> target_;
  Words launcher_;
  Words missing_;  ///< Features that this processor lacks.
  bool is_foreign_ = false;
  Route route_ = Route::Native;
  Words compiler_;
  bool is_cross_clang_ = false;
  Words nvcc_;
  std::vector<Machine> cuda_machines_;
};

}  // namespace lw::runner
