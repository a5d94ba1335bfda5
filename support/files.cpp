#include "support/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "support/diagnostic.h"

namespace lw {
namespace {

constexpr std::size_t kLargestInput = std::size_t{256} << 20;

[[noreturn]] void fail_to(std::string_view verb, const std::string& path, int error) {
  fail(Problem::BadInput, fmt::format("cannot {} '{}': {}", verb, path, std::strerror(error)));
}

/// Writes all of `text` and closes the descriptor. Returns 0 or the error.
int write_and_close(int descriptor, std::string_view text) {
  int error = 0;
  while (!text.empty() && error == 0) {
    const ssize_t count = ::write(descriptor, text.data(), text.size());
    if (count >= 0) text.remove_prefix(static_cast<std::size_t>(count));
    if (count < 0 && errno != EINTR) error = errno;
  }
  if (error == 0 && ::fsync(descriptor) != 0 && errno != EINVAL) error = errno;
  if (::close(descriptor) != 0 && error == 0) error = errno;
  return error;
}

mode_t default_permissions() {
  const mode_t mask = ::umask(0);
  ::umask(mask);
  return 0666 & ~mask;
}

}  // namespace

std::shared_ptr<const SourceFile> read_file(const std::string& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail_to("read", path, errno);
  SourceFile file{path, ""};
  std::array<char, 65536> chunk{};
  int error = 0;
  while (error == 0) {
    const ssize_t count = ::read(descriptor, chunk.data(), chunk.size());
    if (count == 0) break;
    if (count > 0) file.text.append(chunk.data(), static_cast<std::size_t>(count));
    if (count < 0 && errno != EINTR) error = errno;
    if (file.text.size() > kLargestInput) error = EFBIG;
  }
  ::close(descriptor);
  if (error != 0) fail_to("read", path, error);
  return std::make_shared<const SourceFile>(std::move(file));
}

void write_atomically(const std::string& path, std::string_view text) {
  struct stat existing{};
  const bool exists = ::stat(path.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) {
    // A device or a pipe must not be replaced by a file.
    const int descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
    const int error = descriptor < 0 ? errno : write_and_close(descriptor, text);
    if (error != 0) fail_to("write", path, error);
    return;
  }
  if (exists && ::access(path.c_str(), W_OK) != 0) fail_to("write", path, errno);

  std::error_code unresolved;
  const std::string target = exists ? std::filesystem::canonical(path, unresolved).string() : path;
  if (unresolved) fail_to("write", path, unresolved.value());
  std::string temporary = target + ".XXXXXX";
  const int descriptor = ::mkstemp(temporary.data());
  if (descriptor < 0) fail_to("write", path, errno);
  ::fchmod(descriptor, exists ? existing.st_mode & 07777 : default_permissions());
  int error = write_and_close(descriptor, text);
  if (error == 0 && ::rename(temporary.c_str(), target.c_str()) != 0) error = errno;
  if (error != 0) {
    ::unlink(temporary.c_str());
    fail_to("write", path, error);
  }
}

}  // namespace lw
