// What the emulator says when a program goes wrong.
#pragma once

#include <optional>
#include <string>

#include "runner/words.h"

namespace lw::runner::gpu {

struct Report {
  std::string what;  ///< Such as "a race on shared memory, at byte 4".
  Words details;

  bool is_race() const { return what.starts_with("a race"); }
};

/// The one in a program's log, if there is one. Each line of `text` that it mentions is quoted;
/// `path` is what the compiler took that for.
std::optional<Report> find_report(const std::string& log, const std::string& path,
                                  const std::string& text);

}  // namespace lw::runner::gpu
