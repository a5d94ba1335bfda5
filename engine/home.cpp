#include "engine/home.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <set>

#include "frontend/hardware_library.h"
#include "ir/target.h"
#include "support/diagnostic.h"

namespace lw::engine {
namespace {

namespace fs = std::filesystem;

std::string host_target() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return "avx2";
#endif
  return "scalar";
}

bool is_library(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / "library.h", ignored);
}

}  // namespace

std::string home_folder(const std::string& name) { return LW_HOME "/" + name; }

ir::Target load_target(const std::string& name) {
  const fs::path shipped = fs::path(home_folder("hwlib")) / (name == "host" ? host_target() : name);
  const fs::path folder =
      name.find('/') == std::string::npos && is_library(shipped) ? shipped : fs::path(name);
  if (is_library(folder))
    return frontend::read_hardware_library(folder.string(), home_folder("include"));

  std::set<std::string> known;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(home_folder("hwlib"), ignored)) {
    if (is_library(entry.path())) known.insert(entry.path().filename().string());
  }
  fail(Problem::BadInput,
       fmt::format("there is no target '{}'; give host, {} or a folder that holds library.h", name,
                   fmt::join(known, ", ")));
}

}  // namespace lw::engine
