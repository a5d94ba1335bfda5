// Building only the scheduled version of a file, to be timed later and perhaps elsewhere.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "runner/bench.h"
#include "runner/process.h"

namespace lw::runner {

/// Leaves at `path` a program around the subject's drivers, or else around its first kernel.
void build_timed_program(const Subject& subject, const std::string& path);

struct TimedInput {
  std::string arguments;  ///< Such as "M = 3, N = 17".
  std::string bytes;      ///< What such a program reads.
};

/// For the subject's first kernel, with sizes and data as `bench` would choose them.
TimedInput timed_input(const Subject& subject, const GivenSizes& given);

struct Lap {
  enum class End : std::uint8_t { Finished, Crashed, TimedOut, NeverStarted };

  End end = End::Finished;
  std::string complaint;  ///< Unless it finished.
  double seconds = 0;
  std::size_t results = 0;  ///< A hash of what it printed, or left in its arrays.
  bool took_fast_path = false;
};

/// `input` is the path of a `TimedInput`'s bytes, or empty for a program with a driver.
Lap time_program(const Words& launcher, const std::string& program, const std::string& input,
                 std::chrono::milliseconds limit);

}  // namespace lw::runner
