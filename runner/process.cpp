#include "runner/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <thread>

#include "support/diagnostic.h"

namespace lw::runner {
namespace {

constexpr std::chrono::seconds kGrace(1);

std::vector<std::string> with_inherited(std::vector<std::string> settings) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view inherited = *entry;
    const std::string_view key = inherited.substr(0, inherited.find('=') + 1);
    if (std::ranges::none_of(settings, [&](const std::string& s) { return s.starts_with(key); })) {
      settings.emplace_back(inherited);
    }
  }
  return settings;
}

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Child::Child(const Workspace& workspace, const std::string& name, const Command& command)
    : workspace_(workspace),
      log_name_(name + ".log"),
      deadline_(std::chrono::steady_clock::now() + command.limit) {
  std::vector<std::string> words = command.words;
  std::vector<std::string> settings = command.environment;
  // A compiler that is killed leaves its temporary files behind.
  settings.push_back("TMPDIR=" + workspace.path());
  settings = with_inherited(std::move(settings));
  const std::string log = workspace.path(log_name_);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  constexpr int kWriting = O_WRONLY | O_CREAT | O_TRUNC;
  const std::string input = command.input.empty() ? "/dev/null" : workspace.path(command.input);
  const std::string output = workspace.path(command.output);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, input.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, log.c_str(), kWriting, 0600);
  if (command.output.empty()) {
    posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  } else {
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output.c_str(), kWriting, 0600);
  }

  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

  const int error = posix_spawnp(&id_, words.front().c_str(), &files, &attributes,
                                 null_terminated(words).data(), null_terminated(settings).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    fail(Problem::BadInput,
         fmt::format("cannot run '{}': {}", words.front(), std::strerror(error)));
  }
}

Child::~Child() {
  if (id_ != 0) kill_and_reap();
}

/// Leaves the child unreaped, so that its id still names its process group and no other.
bool Child::has_ended() const {
  siginfo_t info{};
  return ::waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

int Child::kill_and_reap() {
  // Asked first, so that it can end what it started elsewhere: a group of its own, or a remote job.
  if (!has_ended()) ::kill(-id_, SIGTERM);
  const auto patience = std::chrono::steady_clock::now() + kGrace;
  while (!has_ended() && std::chrono::steady_clock::now() < patience)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  ::kill(-id_, SIGKILL);
  int status = 0;
  while (::waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  id_ = 0;
  return status;
}

Exit Child::wait() {
  Exit exit;
  while (!has_ended() && !exit.timed_out) {
    workspace_.stop_if_interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    exit.timed_out = std::chrono::steady_clock::now() > deadline_ && !has_ended();
  }
  const int status = kill_and_reap();
  exit.code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  exit.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  // Whatever it made of the request to end, it has not succeeded.
  if (exit.timed_out) exit.signal = SIGKILL;
  exit.log = workspace_.read(log_name_);
  return exit;
}

bool is_on_path(const std::string& program) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (::access((std::filesystem::path(folder) / program).c_str(), X_OK) == 0) return true;
  }
  return false;
}

}  // namespace lw::runner
