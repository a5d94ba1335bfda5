#include "engine/library_cache.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "ir/target.h"
#include "ir/target_archive.h"
#include "support/diagnostic.h"
#include "support/files.h"
#include "support/installation.h"
#include "support/read_log.h"

namespace lw::engine {
namespace {

namespace fs = std::filesystem;

/// A smaller library is read in a few hundredths of a second.
constexpr std::size_t kFewestInstructions = 64;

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

/// As it was when first asked about, since it may be replaced while it runs.
const std::string& program_stamp() {
  static const std::string stamp =
      fmt::format("{} {}", fs::file_size(own_binary()),
                  fs::last_write_time(own_binary()).time_since_epoch().count());
  return stamp;
}

/// Changes with anything that reading the library depends on.
std::string stamp(const std::vector<SourceFile>& files) {
  std::string all = program_stamp();
  for (const SourceFile& file : files) all += file.path + digest(file.text);
  return digest(all);
}

/// An entry is a line for each file's path, an empty line, the stamp, the digest of the archive,
/// and the archive.
std::string entry(const std::vector<SourceFile>& files, const std::string& archive) {
  std::string text;
  for (const SourceFile& file : files) text += file.path + '\n';
  return text + '\n' + stamp(files) + digest(archive) + archive;
}

std::optional<ir::Target> if_current(std::string_view entry) {
  const std::size_t gap = entry.find("\n\n");
  if (gap == std::string_view::npos) return std::nullopt;
  std::vector<SourceFile> files;
  std::istringstream paths{std::string(entry.substr(0, gap))};
  for (std::string path; std::getline(paths, path);) {
    if (!fs::is_regular_file(path)) return std::nullopt;
    files.push_back(*read_file(path));
  }
  const std::string wanted = stamp(files);
  entry.remove_prefix(gap + 2);
  const std::string_view archive = entry.substr(std::min(2 * wanted.size(), entry.size()));
  if (!entry.starts_with(wanted + digest(archive))) return std::nullopt;
  return ir::unarchived(archive);
}

std::string read_entry(const std::string& path) {
  // No result depends on the cache, so it stays out of the caller's log.
  const ReadLog apart(/*is_private=*/true);
  return read_file(path)->text;
}

/// Gives up quietly for want of a file or a permission.
void attempt(const std::function<void()>& action) {
  try {
    action();
  } catch (const fs::filesystem_error&) {
    return;
  } catch (const Failure&) {
    return;
  }
}

}  // namespace

ir::Target cached_library(const std::string& name, const ReadLibrary& read) {
  const fs::path folder = cache_folder();
  std::string path;
  std::optional<ir::Target> target;
  attempt([&] {
    if (folder.empty()) return;
    // Messages spell a file's path as it was given, so that is part of the key.
    path =
        folder / digest(fmt::format("{} {} {}", own_binary(), fs::absolute(name).string(), name));
    target = if_current(read_entry(path));
  });
  if (target) return std::move(*target);

  std::vector<SourceFile> files;
  target = read(files);
  attempt([&] {
    if (path.empty() || target->instructions.size() < kFewestInstructions) return;
    const std::optional<std::string> archive = ir::archived(*target);
    if (!archive) return;
    fs::create_directories(folder);
    write_atomically(path, entry(files, *archive));
  });
  return std::move(*target);
}

}  // namespace lw::engine
