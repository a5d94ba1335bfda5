#include "runner/workspace.h"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "support/diagnostic.h"

namespace lw::runner {
namespace {

constexpr std::array kEndingSignals = {SIGINT, SIGTERM, SIGHUP};

bool would_end_process(int signal) {
  struct sigaction action{};
  return ::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL;
}

}  // namespace

Workspace::Workspace() {
  const char* chosen = std::getenv("TMPDIR");
  const std::string parent = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  std::string name = std::filesystem::absolute(parent) / "loopwright-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) {
    fail(Problem::BadInput,
         fmt::format("cannot make a temporary folder in '{}': {}", parent, std::strerror(errno)));
  }
  folder_ = name;
  sigemptyset(&held_);
  for (const int signal : kEndingSignals) {
    if (would_end_process(signal)) sigaddset(&held_, signal);
  }
  ::pthread_sigmask(SIG_BLOCK, &held_, &previous_mask_);
}

Workspace::~Workspace() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
  ::pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr);
}

std::string Workspace::path(std::string_view name) const { return folder_ / name; }

std::string Workspace::write(std::string_view name, std::string_view text) const {
  std::ofstream file(path(name), std::ios::binary);
  file.write(text.data(), static_cast<std::streamsize>(text.size()));
  file.close();
  if (!file) {
    fail(Problem::BadInput, fmt::format("cannot write '{}': {}", path(name), std::strerror(errno)));
  }
  return path(name);
}

std::string Workspace::read(std::string_view name) const {
  std::error_code missing;
  const std::uintmax_t size = std::filesystem::file_size(path(name), missing);
  if (missing) return "";
  std::string text(size, '\0');
  std::ifstream(path(name), std::ios::binary).read(text.data(), static_cast<std::streamsize>(size));
  return text;
}

void Workspace::stop_if_interrupted() const {
  sigset_t pending;
  ::sigpending(&pending);
  for (const int signal : kEndingSignals) {
    if (sigismember(&held_, signal) == 1 && sigismember(&pending, signal) == 1) {
      fail(Problem::BadInput, "interrupted");
    }
  }
}

}  // namespace lw::runner
