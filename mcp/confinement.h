// Keeping the server, and all that it starts, to the working folder.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace lw::mcp {

class Confinement {
 public:
  /// From now on the kernel lets this thread and its children write only in the working folder, and
  /// read only there, in `readable`, and in the system's and the tool's own files. Temporary files
  /// and caches go to .loopwright/. Without Landlock it fails as unsupported.
  explicit Confinement(const std::vector<std::string>& readable);

  // The kernel would refuse these too, but less clearly.

  /// The path from the working folder, without links. One that leads out is bad input.
  std::string inside(const std::string& path) const;
  /// A bundled target, or a library inside.
  std::string target(const std::string& name) const;
  /// Bad input unless it sets a macro, a folder of headers, the language or the machine.
  std::string flag(const std::string& given) const;

 private:
  std::filesystem::path root_;
};

}  // namespace lw::mcp
