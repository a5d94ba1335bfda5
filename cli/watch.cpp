#include "cli/watch.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <chrono>
#include <ctime>
#include <map>
#include <thread>

#include "support/read_log.h"

namespace lw::cli {
namespace {

constexpr std::chrono::milliseconds kPause(100);

/// All zero for a missing file. Polling these works on any file system, and however editors save.
struct Stamp {
  std::pair<std::time_t, long> changed;  ///< Seconds and nanoseconds.
  ino_t inode = 0;
  off_t size = 0;

  bool operator==(const Stamp&) const = default;
};

using Stamps = std::map<std::string, Stamp>;

Stamp stamp_of(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || S_ISDIR(status.st_mode)) return {};
  return {{status.st_ctim.tv_sec, status.st_ctim.tv_nsec}, status.st_ino, status.st_size};
}

Stamps renewed(Stamps stamps) {
  for (auto& [path, stamp] : stamps) stamp = stamp_of(path);
  return stamps;
}

/// The stamps that `paths` had when a run began, so that a save during it is not missed.
Stamps as_first_read(const std::set<std::string>& paths, const Stamps& before,
                     const timespec& start) {
  Stamps stamps;
  for (const std::string& path : paths) {
    const auto known = before.find(path);
    const Stamp now = stamp_of(path);
    const bool is_older = now.changed < std::pair(start.tv_sec, start.tv_nsec);
    stamps[path] = known != before.end() ? known->second : is_older ? now : Stamp();
  }
  return stamps;
}

/// Returns once something has changed and all has then been still for a moment.
Stamps await_change(const Stamps& stamps) {
  for (Stamps last = stamps;;) {
    std::this_thread::sleep_for(kPause);
    Stamps now = renewed(stamps);
    if (now != stamps && now == last) return now;
    last = std::move(now);
  }
}

}  // namespace

void watch(const std::function<int()>& run, bool is_quiet) {
  for (Stamps stamps;;) {
    timespec start{};
    // The clock that stamps files.
    ::clock_gettime(CLOCK_REALTIME_COARSE, &start);
    const ReadLog log;
    const int code = run();
    if (!is_quiet)
      fmt::print(stderr, "loopwright: {}; waiting for a change\n", code == 0 ? "done" : "failed");
    stamps = await_change(as_first_read(log.paths(), stamps, start));
  }
}

}  // namespace lw::cli
