#include "support/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "support/diagnostic.h"
#include "support/file_changes.h"
#include "support/read_log.h"

namespace lw {
namespace {

constexpr std::size_t kLargestInput = std::size_t{256} << 20;

[[noreturn]] void fail_to_read(const std::string& path, int error) {
  fail(Problem::BadInput, fmt::format("cannot read '{}': {}", path, std::strerror(error)));
}

}  // namespace

std::shared_ptr<const SourceFile> read_file(const std::string& path) {
  ReadLog::note(path);
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail_to_read(path, errno);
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
  if (error != 0) fail_to_read(path, error);
  return std::make_shared<const SourceFile>(std::move(file));
}

void write_atomically(const std::string& path, std::string_view text) {
  FileChanges changes;
  changes.add(path, text);
  changes.commit();
}

}  // namespace lw
