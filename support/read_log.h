// Which files a result depends on.
#pragma once

#include <set>
#include <string>

namespace lw {

/// While it exists, it collects the path of each file that this thread reads or tries to. So it is
/// complete even for a run that fails.
class ReadLog {
 public:
  /// A private one keeps what it collects from the logs that exist already.
  explicit ReadLog(bool is_private = false);
  ~ReadLog();
  ReadLog(const ReadLog&) = delete;
  ReadLog& operator=(const ReadLog&) = delete;

  /// As they were spelled.
  const std::set<std::string>& paths() const { return paths_; }

  /// For files that a library reads on our behalf; `read_file` notes its own.
  static void note(const std::string& path);

 private:
  static ReadLog*& newest();

  ReadLog* previous_;
  bool is_private_;
  std::set<std::string> paths_;
};

}  // namespace lw
