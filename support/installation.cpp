#include "support/installation.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <sys/auxv.h>

#include <filesystem>

#include "support/diagnostic.h"

namespace lw {
namespace {

namespace fs = std::filesystem;

/// Enough for lib/x86_64-linux-gnu.
constexpr int kDeepestBinary = 2;

std::string find_binary() {
  Dl_info symbol{};
  void* found = nullptr;
  ::dladdr1(reinterpret_cast<const void*>(&find_binary), &symbol, &found, RTLD_DL_LINKMAP);
  const auto* object = static_cast<const link_map*>(found);
  // The program itself has no name there.
  const bool is_library = object != nullptr && object->l_name[0] != '\0';
  std::error_code error;
  const fs::path path = fs::canonical(is_library ? object->l_name : "/proc/self/exe", error);
  if (!error) return path;
  return is_library ? object->l_name
                    : fs::canonical(reinterpret_cast<const char*>(::getauxval(AT_EXECFN)), error);
}

fs::path find_prefix() {
  fs::path folder = fs::path(own_binary()).parent_path();
  std::error_code ignored;
  for (int depth = 0; depth < kDeepestBinary; ++depth) {
    folder = folder.parent_path();
    if (fs::is_directory(folder / "share/loopwright", ignored)) return folder;
  }
  throw Failure({.problem = Problem::BadInput,
                 .message = fmt::format("there is no share/loopwright for '{}'", own_binary()),
                 .help = "move the whole installed tree, or make a link to the program"});
}

}  // namespace

const std::string& own_binary() {
  static const std::string path = find_binary();
  return path;
}

std::string installed_path(std::string_view relative) {
  static const fs::path prefix = find_prefix();
  std::error_code error;
  const fs::path path = fs::weakly_canonical(prefix / relative, error);
  return error ? prefix / relative : path;
}

}  // namespace lw
