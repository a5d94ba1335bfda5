#include "support/file_changes.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <utility>

#include "support/diagnostic.h"
#include "support/files.h"

namespace lw {
namespace {

namespace fs = std::filesystem;

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  ~Descriptor() { reset(-1); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int get() const { return number_; }
  bool is_open() const { return number_ >= 0; }
  void reset(int number) {
    if (is_open()) ::close(number_);
    number_ = number;
  }

 private:
  int number_;
};

/// Keeps other runs from committing in a folder. They hold it for a moment only, so after a while
/// the holder is taken to be some other program, such as flock(1) around this one.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder)
      : folder_(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    constexpr int kMostTries = 500;
    constexpr useconds_t kPause = 10'000;
    for (int tries = 0; tries < kMostTries; ++tries) {
      if (::flock(folder_.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) break;
      ::usleep(kPause);
    }
  }

 private:
  Descriptor folder_;
};

class HeldSignals {
 public:
  HeldSignals() {
    sigset_t all;
    sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, &previous_);
  }
  ~HeldSignals() { ::pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;

 private:
  sigset_t previous_{};
};

/// The file that writing to `path` would make or change.
fs::path behind_links(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  for (int links = 0; links < kMostLinks && fs::is_symlink(path, error); ++links)
    path = path.parent_path() / fs::read_symlink(path, error);
  return fs::absolute(path, error);
}

}  // namespace

class FileChanges::Change {
 public:
  Change(std::string path, std::string_view text, std::optional<std::string> based_on)
      : path_(std::move(path)), text_(text), based_on_(std::move(based_on)) {}
  ~Change() {
    if (!temporary_.empty()) ::unlink(temporary_.c_str());
  }
  Change(const Change&) = delete;
  Change& operator=(const Change&) = delete;

  fs::path folder() const { return target_.parent_path(); }

  void prepare() {
    struct stat old{};
    const bool exists = ::stat(path_.c_str(), &old) == 0;
    require(exists || errno == ENOENT);
    // A device or a pipe must not be replaced by a file.
    if (exists && !S_ISREG(old.st_mode)) {
      file_.reset(::open(path_.c_str(), O_WRONLY | O_CLOEXEC));
      require(file_.is_open());
      return;
    }
    require(!exists || ::access(path_.c_str(), W_OK) == 0);
    target_ = behind_links(path_);
    // A file without a name vanishes if the process is killed.
    const mode_t mode = exists ? 0600 : 0666;
    file_.reset(::open(folder().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
    if (!file_.is_open() || ::access(handle().c_str(), F_OK) != 0) {
      take_name([&](const char* name) {
        file_.reset(::open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
        return file_.is_open();
      });
    }
    write();
    if (exists) {
      // Only root may give a file away, but others may keep its group.
      [[maybe_unused]] const bool is_kept = ::fchown(file_.get(), old.st_uid, old.st_gid) == 0 ||
                                            ::fchown(file_.get(), -1, old.st_gid) == 0;
      ::fchmod(file_.get(), old.st_mode & 07777);
    }
    require(::fsync(file_.get()) == 0 || errno == EINVAL);
  }

  void write_if_stream() const {
    if (target_.empty()) write();
  }

  void require_unedited() const {
    if (!based_on_ || target_.empty()) return;
    const auto now = read_file(path_);
    if (now->text == *based_on_ || now->text == text_) return;
    throw Failure({.problem = Problem::BadInput,
                   .message = fmt::format("'{}' changed during this run", path_),
                   .help = "nothing was written; run the command again"});
  }

  /// The last step that needs room.
  void link() {
    if (target_.empty() || !temporary_.empty()) return;
    take_name([&](const char* name) {
      return ::linkat(AT_FDCWD, handle().c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
    });
  }

  void rename() {
    require(target_.empty() || ::rename(temporary_.c_str(), target_.c_str()) == 0);
    temporary_.clear();
  }

 private:
  void require(bool succeeded) const {
    if (succeeded) return;
    fail(Problem::BadInput, fmt::format("cannot write '{}': {}", path_, std::strerror(errno)));
  }

  std::string handle() const { return fmt::format("/proc/self/fd/{}", file_.get()); }

  /// `create` fails if the name is taken.
  template <class Create>
  void take_name(const Create& create) {
    for (int number = 0; temporary_.empty(); ++number) {
      const fs::path name = folder() / fmt::format(".loopwright-{}-{}", ::getpid(), number);
      if (create(name.c_str())) {
        temporary_ = name;
      } else {
        require(errno == EEXIST);
      }
    }
  }

  void write() const {
    for (std::string_view rest = text_; !rest.empty();) {
      const ssize_t count = ::write(file_.get(), rest.data(), rest.size());
      require(count >= 0 || errno == EINTR);
      if (count > 0) rest.remove_prefix(static_cast<std::size_t>(count));
    }
  }

  std::string path_;
  std::string text_;
  std::optional<std::string> based_on_;
  fs::path target_;     ///< Empty for a device or a pipe.
  fs::path temporary_;  ///< Empty while the new file has no name.
  Descriptor file_;
};

FileChanges::FileChanges() = default;
FileChanges::~FileChanges() = default;

void FileChanges::add(const std::string& path, std::string_view text,
                      std::optional<std::string> based_on) {
  std::list<Change> added;
  added.emplace_back(path, text, std::move(based_on)).prepare();
  changes_.splice(changes_.end(), added);
}

void FileChanges::commit(const std::function<void()>& last_risk) {
  for (const Change& change : changes_) change.require_unedited();
  for (const Change& change : changes_) change.write_if_stream();
  // It may block for long, as on a pipe, so it runs before signals and other runs are held back.
  if (last_risk) last_risk();
  if (changes_.empty()) return;
  const FolderLock lock(changes_.back().folder());
  const HeldSignals held;
  // Destroyed first, so that no temporary file outlives a held signal.
  std::list<Change> changes = std::exchange(changes_, {});
  for (const Change& change : changes) change.require_unedited();
  for (Change& change : changes) change.link();
  for (Change& change : changes) change.rename();
}

}  // namespace lw
