#include "support/read_log.h"

#include <utility>

namespace lw {

ReadLog*& ReadLog::newest() {
  thread_local ReadLog* log = nullptr;  // NOLINT(*-avoid-non-const-global-variables)
  return log;
}

ReadLog::ReadLog(bool is_private)
    : previous_(std::exchange(newest(), this)), is_private_(is_private) {}

ReadLog::~ReadLog() { newest() = previous_; }

void ReadLog::note(const std::string& path) {
  for (ReadLog* log = newest(); log != nullptr; log = log->is_private_ ? nullptr : log->previous_)
    log->paths_.insert(path);
}

}  // namespace lw
