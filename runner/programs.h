// The two executables, one around each version of the file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runner/subject.h"
#include "runner/toolchain.h"
#include "support/diagnostic.h"

namespace lw::runner {

enum class Purpose : std::uint8_t { Checking, Timing };

/// The fewest vector lengths at which a length-agnostic target is verified.
inline constexpr std::size_t kVerifiedLengths = 3;
/// Not a power of two, so that iterations divide unevenly.
inline constexpr int kVerifiedThreads = 3;

struct Programs {
  std::string compiler;
  std::string original;  ///< A path in the workspace, like `scheduled`.
  std::string scheduled;
  std::vector<Machine> machines;
  bool has_address_sanitizer = false;
  bool passed_nvcc = false;
  std::optional<Machine> source_machine;  ///< For an original that needs another than `machines`.
};

Programs build_programs(const Workspace& workspace, const Subject& subject, Purpose purpose);
/// Without the original. Gives the program's path; a failure is unsupported.
std::string build_scheduled_program(const Workspace& workspace, const Subject& subject,
                                    Purpose purpose);
/// The new text with all that the worker calls.
std::string scheduled_program(const Subject& subject);

/// Timing under emulation is refused.
Toolchain toolchain_for(const Subject& subject, Purpose purpose);
/// For one of the subject's files, with the user's flags among them.
Words flags_for(const Subject& subject, const Toolchain& toolchain, Purpose purpose, bool in_c);
/// Without `threads`, OpenMP chooses as it would for the user.
Words test_environment(std::optional<int> threads, bool locates_faults);

void require_built(const Exit& exit, Problem problem, const std::string& message);
/// Refuses if the log says that a program reached an intrinsic which cannot run here.
void require_stand_ins(const std::string& log);

/// The first lines of a compiler's or sanitizer's report, from its first error on.
std::vector<std::string> gist(const std::string& log);

}  // namespace lw::runner
