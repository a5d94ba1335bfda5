// Random kernels under random schedules.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ir/target.h"

namespace lw::fuzz {

struct Settings {
  std::int64_t seed = 1;  ///< Of the first kernel. The others count up from it.
  std::int64_t schedules = 100000;
  std::int64_t each = 0;       ///< How often every primitive must have been accepted.
  std::int64_t compile = 400;  ///< How many of the schedules to compile.
  std::int64_t failures = 3;   ///< Stops after this many.
  std::int64_t verbose = 0;    ///< 1 prints each kernel and move, to find a crash or a hang.
};

struct Usage {
  std::int64_t tried = 0;     ///< As a move.
  std::int64_t accepted = 0;  ///< As a move.
  std::int64_t steps = 0;     ///< For a primitive: in counted schedules, inside operators too.
  double seconds = 0;
  double slowest = 0;
};

struct Tally {
  std::int64_t kernels = 0;
  std::int64_t unread = 0;  ///< Kernels that were refused before any move.
  /// Each gave its kernel a new text, passed the final proof, and was compared on inputs for which
  /// it did some work.
  std::int64_t schedules = 0;
  std::int64_t comparisons = 0;
  std::int64_t unproved = 0;  ///< Schedules that the final proof refused.
  std::int64_t averted = 0;   ///< Those of them that the interpreter shows to be wrong.
  std::int64_t printed = 0;
  std::int64_t compiled = 0;
  std::int64_t failures = 0;
  std::map<std::string, Usage> moves;
};

/// The primitives that are still short of `Settings::each`, leaving out those that need a GPU.
std::vector<std::string> seldom_accepted(const Tally& tally, const Settings& settings);

/// Prints each failure as a case.
Tally run_campaign(const Settings& settings, const ir::Target& target);

}  // namespace lw::fuzz
