#include "mcp/confinement.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>

#include "engine/home.h"
#include "support/diagnostic.h"
#include "support/files.h"
#include "support/installation.h"

namespace lw::mcp {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kReadFiles = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_EXECUTE;
constexpr std::uint64_t kRead = kReadFiles | LANDLOCK_ACCESS_FS_READ_DIR;
/// The rights of Landlock's first version, and those that the next two add. Older headers lack
/// them.
constexpr std::uint64_t kFirstRights = (LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1;
constexpr std::uint64_t kRefer = 1 << 13;
constexpr std::uint64_t kTruncate = 1 << 14;

/// What compilers, sanitizers and the loader read.
constexpr std::array kSystemPaths = {"/usr",
                                     "/bin",
                                     "/lib",
                                     "/lib64",
                                     "/etc/ld.so.cache",
                                     "/proc",
                                     "/dev/zero",
                                     "/dev/urandom",
                                     "/sys/devices/system"};

[[noreturn]] void fail_to_confine() {
  throw Failure(
      {.problem = Problem::Unsupported,
       .message = fmt::format("cannot confine the server to its folder: {}", std::strerror(errno)),
       .help = "this needs Linux 5.13 or later, with Landlock enabled"});
}

class Ruleset {
 public:
  Ruleset() {
    const long version =
        ::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
    if (version < 1) fail_to_confine();
    handled_ = kFirstRights | (version >= 2 ? kRefer : 0) | (version >= 3 ? kTruncate : 0);
    const landlock_ruleset_attr attributes{.handled_access_fs = handled_};
    descriptor_ =
        static_cast<int>(::syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0));
    if (descriptor_ < 0) fail_to_confine();
  }
  ~Ruleset() { ::close(descriptor_); }
  Ruleset(const Ruleset&) = delete;
  Ruleset& operator=(const Ruleset&) = delete;

  /// A path that does not exist is passed over.
  void grant(const fs::path& path, std::uint64_t rights) const {
    const int opened = ::open(path.c_str(), O_PATH | O_CLOEXEC);
    if (opened < 0) return;
    if (!fs::is_directory(path)) rights &= kReadFiles | LANDLOCK_ACCESS_FS_WRITE_FILE | kTruncate;
    const landlock_path_beneath_attr rule{.allowed_access = rights & handled_, .parent_fd = opened};
    const long status =
        ::syscall(SYS_landlock_add_rule, descriptor_, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    ::close(opened);
    if (status != 0) fail_to_confine();
  }

  void enforce() const {
    if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        ::syscall(SYS_landlock_restrict_self, descriptor_, 0) != 0)
      fail_to_confine();
  }

 private:
  std::uint64_t handled_ = 0;
  int descriptor_ = -1;
};

bool is_plain(std::string_view text, std::string_view signs) {
  return std::ranges::all_of(text, [&](unsigned char c) {
    return std::isalnum(c) != 0 || signs.find(static_cast<char>(c)) != std::string_view::npos;
  });
}

}  // namespace

Confinement::Confinement(const std::vector<std::string>& readable)
    : root_(fs::canonical(fs::current_path())) {
  const Ruleset rules;
  rules.grant(root_, ~std::uint64_t{0});
  rules.grant("/dev/null", ~std::uint64_t{0});
  for (const char* path : kSystemPaths) rules.grant(path, kRead);
  rules.grant("/proc/self/exe", kRead);
  for (const char* name : {"include", "hwlib", "scripts", "examples", "docs"})
    rules.grant(engine::home_folder(name), kRead);
  for (const char* name : {"lib", "share/loopwright"}) rules.grant(installed_path(name), kRead);
  for (const std::string& path : readable) {
    std::error_code missing;
    if (!fs::exists(path, missing))
      fail(Problem::BadInput, fmt::format("--read names '{}', which does not exist", path));
    rules.grant(path, kRead);
  }
  rules.enforce();

  const fs::path scratch = root_ / inside(".loopwright");
  std::error_code error;
  fs::create_directories(scratch, error);
  write_atomically(scratch / ".gitignore", "*\n");
  for (const char* variable : {"TMPDIR", "XDG_CACHE_HOME"}) ::setenv(variable, scratch.c_str(), 1);
}

std::string Confinement::inside(const std::string& path) const {
  std::error_code error;
  // Only the part that exists has its links followed, so ".." after a missing folder needs two
  // passes.
  const fs::path real = fs::weakly_canonical(fs::weakly_canonical(root_ / path, error), error);
  const fs::path relative = real.lexically_relative(root_);
  if (error || relative.empty() || *relative.begin() == ".." || fs::is_symlink(real, error)) {
    fail(Problem::BadInput,
         fmt::format("'{}' is outside the folder in which the server was started", path));
  }
  // Lest it be taken for an option or a response file.
  return (relative.string().find_first_of("-@") == 0 ? "." / relative : relative).string();
}

std::string Confinement::target(const std::string& name) const {
  if (is_plain(name, "+@_,")) return name;
  if (name.find(',') != std::string::npos)
    fail(Problem::BadInput, "a library's path must be the only target");
  return "./" + inside(name);
}

std::string Confinement::flag(const std::string& given) const {
  if (given.size() > 2 && given.starts_with("-I")) return "-I" + inside(given.substr(2));
  if (given.size() > 2 && (given.starts_with("-D") || given.starts_with("-U"))) return given;
  constexpr std::array kLeads = {"-std=",
                                 "-O",
                                 "-march=",
                                 "-mtune=",
                                 "-mcpu=",
                                 "-mprefer-",
                                 "-fopenmp",
                                 "-fwrapv",
                                 "-fsigned-char",
                                 "-funsigned-char",
                                 "-fno-strict-aliasing",
                                 "-fno-exceptions",
                                 "-fno-math-errno"};
  if (is_plain(given, "-=+._") && given != "-Ofast" &&
      std::ranges::any_of(kLeads, [&](const char* lead) { return given.starts_with(lead); }))
    return given;
  throw Failure({.problem = Problem::BadInput,
                 .message = fmt::format("the server does not pass '{}' to a compiler", given),
                 .help = "it takes -DNAME, -UNAME, -IFOLDER, -std=, -O, -march= and the like"});
}

}  // namespace lw::mcp
