#include "engine/library_cache.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <set>

#include "engine/home.h"
#include "ir/target.h"
#include "ir/target_archive.h"
#include "support/diagnostic.h"
#include "support/files.h"

namespace lw::engine {
namespace {

namespace fs = std::filesystem;

constexpr const char* kProgram = "/proc/self/exe";

std::string digest(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(bytes));
}

/// Empty if the user has none.
fs::path cache_folder() {
  const char* given = std::getenv("XDG_CACHE_HOME");
  if (given != nullptr && given[0] == '/') return fs::path(given) / "loopwright";
  const char* home = std::getenv("HOME");
  return home != nullptr && home[0] == '/' ? fs::path(home) / ".cache/loopwright" : fs::path();
}

/// Changes with anything that reading the library depends on.
std::string stamp(const std::string& name) {
  std::set<fs::path> files;
  for (const char* folder : {"hwlib", "include"}) {
    for (const auto& entry : fs::recursive_directory_iterator(home_folder(folder))) {
      if (entry.is_regular_file()) files.insert(entry.path());
    }
  }
  std::string all = fmt::format("{} {} {}", name, fs::file_size(kProgram),
                                fs::last_write_time(kProgram).time_since_epoch().count());
  for (const fs::path& file : files) all += file.string() + digest(read_file(file.string())->text);
  return digest(all);
}

/// False if it failed for want of a file or a permission.
bool attempt(const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const fs::filesystem_error&) {
    return false;
  } catch (const Failure&) {
    return false;
  }
}

}  // namespace

ir::Target cached_library(const std::string& name, const std::function<ir::Target()>& read) {
  const fs::path folder = cache_folder();
  std::string wanted;
  std::string path;
  const auto locate = [&] {
    wanted = stamp(name);
    path = (folder / digest(fs::canonical(kProgram).string() + " " + name)).string();
  };
  if (folder.empty() || !attempt(locate)) return read();

  // A file is the stamp, the digest of the archive, and the archive.
  std::shared_ptr<const SourceFile> file;
  if (attempt([&] { file = read_file(path); }) && file->text.size() > 2 * wanted.size()) {
    const std::string_view archive = std::string_view(file->text).substr(2 * wanted.size());
    if (file->text.starts_with(wanted + digest(archive))) return ir::unarchived(archive);
  }
  ir::Target target = read();
  attempt([&] {
    const std::optional<std::string> archive = ir::archived(target);
    if (!archive || stamp(name) != wanted) return;
    fs::create_directories(folder);
    write_atomically(path, wanted + digest(*archive) + *archive);
  });
  return target;
}

}  // namespace lw::engine
