// Compiler flags as decisions, which come after the script's.
#pragma once

#include "tuner/measurement.h"

namespace lw::tuner {

class FlagSpace {
 public:
  /// Each text is one decision, with its options parted by '|'. Adding nothing is always the first.
  /// A flag that is known to change what a program computes is bad input.
  explicit FlagSpace(const std::vector<std::string>& texts);

  Path decide(const Choices& choices) const;

 private:
  Path decisions_;
};

/// No script's decision can have such a name.
bool is_about_flags(const std::string& name);
std::vector<std::string> flags_in(const Path& path);

}  // namespace lw::tuner
