#pragma once

#include <string>

#include "rewrites/schedule.h"

namespace lw::rewrites {

/// The first line of every trace. Replaying one is running it, so every step is proved again.
constexpr std::string_view kTraceHeader = "-- Loopwright trace, format 1\n";

/// Whether the script begins as a trace does. One of another format is bad input.
bool is_trace(const std::shared_ptr<const SourceFile>& script);

/// A step in a function with several regions.
struct TracedStep {
  std::shared_ptr<const Step> step;
  /// The function's outline before it, in which names must be unique; empty for the step's body.
  ir::Block outline;
};

std::vector<TracedStep> steps_up_to(const std::shared_ptr<const Step>& last);
/// Its line of a trace, without the line end.
std::string call_text(const TracedStep& traced);
std::string trace(const std::string& kernel_name, const std::vector<TracedStep>& steps);

/// The steps up to `last`, as straight-line Lua that uses only primitives.
std::string trace(const std::string& kernel_name, const std::shared_ptr<const Step>& last);

}  // namespace lw::rewrites
