// Running a hardware library's instructions against their descriptions.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "runner/machine.h"
#include "support/source.h"

namespace lw::ir {
struct Target;
}  // namespace lw::ir

namespace lw::runner::hwcheck {

struct Options {
  Tools tools;
  std::string only;     ///< A regular expression that some part of a name must match.
  int effort = 1;       ///< A factor on the number of inputs.
  Words base_features;  ///< With these, this processor runs all of the library that it can.
  bool exports = false;
};

/// From best to worst.
enum class Status : std::uint8_t { Passed, NotRun, Failed };

struct Entry {
  std::string name;
  SourceRange where;
  Status status = Status::NotRun;
  std::string reason;  ///< Unless it passed.
  Words details;       ///< The input on which it failed.
  std::size_t inputs = 0;
  double ulps = 0;  ///< The largest error of an approximation.
};

struct Report {
  std::string target;
  std::string compiler;
  std::vector<Machine> machines;  ///< An instruction that passed did so on all of them.
  std::vector<Entry> entries;
  std::set<std::string> intrinsics;  ///< What the instructions that passed call.
  /// If asked for, the files of a folder that repeats a GPU's checks elsewhere.
  std::map<std::string, std::string> exported;
};

Report check_library(const ir::Target& target, const Options& options);

}  // namespace lw::runner::hwcheck
