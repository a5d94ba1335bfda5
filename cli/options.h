// The command line, parsed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/equiv_job.h"
#include "engine/run.h"
#include "runner/bench.h"
#include "tuner/settings.h"

namespace lw::cli {

enum class Command : std::uint8_t {
  Apply,
  Port,
  Lift,
  Show,
  Explain,
  Scan,
  Verify,
  Bench,
  Auto,
  Tune,
  TuneTrial,
  Mcp,
  Equiv,
  Hwcheck,
  Emulate,
  Report,
  Reference,
  Help,
  Version
};

/// A path or a name that was not given is empty.
struct Options {
  Command command = Command::Help;
  engine::Job job;
  std::string build;  ///< Its flags for `job.source` are among the job's already, but for `Scan`.
  std::vector<std::string> files;  ///< For `Scan`.
  bool json = false;
  bool lua_stubs = false;

  std::string output;
  bool in_place = false;
  bool diff = false;
  std::string check;
  std::string trace;
  std::string depfile;
  bool stats = false;
  bool watch = false;
  std::string sarif;

  bool steps = false;
  std::vector<std::int64_t> caches;  ///< In bytes, nearest first; empty for this machine's.

  // For `Port` and `Lift`.
  std::vector<std::string> allowed;
  std::vector<std::string> assumed;
  std::vector<std::pair<std::string, std::string>> disjoint;
  bool beside = false;
  bool verifies = false;
  bool with_choices = false;  ///< For `Auto`.

  std::string kernel;
  runner::GivenSizes sizes;
  runner::Tools tools;
  std::vector<std::string> drivers;
  std::string edited;
  std::string export_folder;
  bool profile = false;
  tuner::Settings tuning;
  std::vector<std::string> readable;  ///< For `Mcp`.
  engine::EquivJob equiv;
  std::optional<std::int64_t> up_to;
  std::string only;
  int effort = 1;
  bool quiet = false;
  std::string message;  ///< What `Help` or `Version` prints.
};

/// `arguments` leaves out the program's name. A usage error is bad input.
Options parse_options(const std::vector<std::string>& arguments);

/// Works even where parsing fails, so that the failure can be reported as asked.
bool asks_for_json(const std::vector<std::string>& arguments);

}  // namespace lw::cli
