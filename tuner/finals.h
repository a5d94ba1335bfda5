// Timing the fastest candidates again, in turns, since the best of many times is partly luck.
#pragma once

#include "tuner/lab.h"

namespace lw::tuner {

inline constexpr std::size_t kFinalists = 4;
inline constexpr int kFinalRounds = 5;

struct Finalist {
  Path path;
  std::string code;
  double seconds = 0;  ///< The least of the new times.
  double spread = 0;   ///< By what share the middle one exceeds that.
  bool took_fast_path = false;
  bool is_first = false;  ///< It takes every first option.
};

/// The fastest few and the first options, the best first; these lead unless another is clearly
/// faster. One that fails now is left out, as is one whose compiler flags change its results.
std::vector<Finalist> hold_finals(Lab& lab, const std::vector<Measurement>& measurements,
                                  const Path& first, const Settings& settings, const Say& say);

/// Up to `count` with different code, fastest first.
std::vector<const Measurement*> leaders(const std::vector<Measurement>& measurements,
                                        std::size_t count);

}  // namespace lw::tuner
