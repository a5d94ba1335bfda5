// From a failure to a small, ready-made case.
#pragma once

#include <string>
#include <vector>

#include "ir/target.h"
#include "tests/fuzz/finding.h"

namespace lw::fuzz {

struct Failing {
  std::string name;
  std::string function;            ///< Its source, with one statement or brace a line.
  std::vector<std::string> moves;  ///< Lines of Lua.
  Finding finding;
};

/// Drops moves and statements for as long as the same kind of finding remains.
Failing shrink(Failing failing, const ir::Target& target);

/// The text of a file for tests/cases.
std::string as_case(const Failing& failing, const ir::Target& target);

}  // namespace lw::fuzz
