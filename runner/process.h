// Child processes. No shell is involved.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <string>
#include <vector>

#include "runner/workspace.h"

namespace lw::runner {

struct Command {
  std::vector<std::string> words;
  std::vector<std::string> environment;  ///< "NAME=value", over what is inherited.
  std::chrono::milliseconds limit = std::chrono::minutes(5);
  /// Files of the workspace. Without `input` it reads nothing, and without `output` that is logged.
  std::string input;
  std::string output;
};

struct Exit {
  int code = 0;
  int signal = 0;  ///< What killed it, if anything did.
  bool timed_out = false;
  std::string log;  ///< Standard error, and standard output unless that went to a file.

  bool succeeded() const { return code == 0 && signal == 0; }
};

/// A running command. It and its descendants do not outlive this object.
class Child {
 public:
  /// `name` tells its log from those of other children that run at the same time.
  Child(const Workspace& workspace, const std::string& name, const Command& command);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  /// Call once.
  Exit wait();

 private:
  bool has_ended() const;
  int kill_and_reap();

  const Workspace& workspace_;
  std::string log_name_;
  std::chrono::steady_clock::time_point deadline_;
  pid_t id_ = 0;
};

/// Whether a folder on PATH holds this program.
bool is_on_path(const std::string& program);

}  // namespace lw::runner
