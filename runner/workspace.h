#pragma once

#include <csignal>
#include <filesystem>
#include <string>
#include <string_view>

namespace lw::runner {

/// A temporary folder, removed with all that it holds. While it exists this thread holds back the
/// signals that ask a process to end, so that they take effect only after the clean-up.
class Workspace {
 public:
  Workspace();
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  std::string path(std::string_view name = "") const;
  /// Returns the file's path.
  std::string write(std::string_view name, std::string_view text) const;
  /// Empty if there is no such file.
  std::string read(std::string_view name) const;
  /// Unwinds if a signal is being held back. Long work calls this now and then.
  void stop_if_interrupted() const;

 private:
  std::filesystem::path folder_;
  sigset_t held_{};
  sigset_t previous_mask_{};
};

}  // namespace lw::runner
