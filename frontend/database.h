// A build's compile_commands.json. No Clang type appears here.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace lw::frontend {

class Database {
 public:
  /// `path` is the file, or the folder that holds it. Bad input if it cannot be read.
  explicit Database(const std::string& path);
  ~Database();
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  /// Its C and C++ files, sorted.
  std::vector<std::string> files() const;

  /// The flags that bear on what `file` means and that Clang knows, with absolute paths. A file
  /// that the build does not compile, such as a header, takes those of the most similar one.
  std::vector<std::string> flags_for(const std::string& file) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lw::frontend
