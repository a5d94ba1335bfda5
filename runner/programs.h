// The two executables, one around each version of the file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runner/subject.h"
#include "runner/workspace.h"

namespace lw::runner {

enum class Purpose : std::uint8_t { Checking, Timing };

struct Programs {
  std::string compiler;
  std::string original;  ///< A path in the workspace, like `scheduled`.
  std::string scheduled;
};

/// Uses $CXX, or $CC for C; without those, GCC and then Clang.
Programs build_programs(const Workspace& workspace, const Subject& subject, Purpose purpose);

/// The first lines of a compiler's or sanitizer's report, from its first error on.
std::vector<std::string> gist(const std::string& log);

}  // namespace lw::runner
