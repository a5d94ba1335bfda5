// The C++ text that runs the real instructions.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "runner/hwcheck/check.h"

namespace lw::runner::hwcheck {

/// What a check's function returns.
enum Returned : std::uint8_t {
  kDone = 0,
  kStrayBits = 1,    ///< The result is not the register that loading its elements gives.
  kUnavailable = 2,  ///< The unit is not there.
};

struct Program {
  std::string text;
  /// For each part of the text, the checks that need it.
  std::vector<std::set<std::size_t>> users;
  /// For each check, the library's instructions through which its rows go in and out.
  std::map<std::size_t, std::set<std::string>> moves;
  std::map<std::string, std::size_t> parts;  ///< The number of each, by its text.

  /// Adds a part for a check unless it is there, and returns the name that "lw_this" in it stands
  /// for.
  std::string define(const std::string& part, std::size_t check);
};

/// Defines `lw_checks`, with an entry for each of `checks`, which may be null.
Program write_program(const ir::Target& target, const std::vector<const Check*>& checks);

/// The checks that a compiler's or linker's errors concern, each with the first such line.
std::map<std::size_t, std::string> blame(const Program& program, const std::string& log);

}  // namespace lw::runner::hwcheck
