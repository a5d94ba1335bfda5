// How a file with several targets tells which of them a machine can run.
#pragma once

#include <string>
#include <vector>

#include "backends/file.h"
#include "backends/prelude.h"

namespace lw::backends {

/// The condition for `#if` that holds on one architecture.
std::string architecture_test(const std::string& architecture);

/// The macro that says whether the machine has the target. A build may define it as 0 or 1.
std::string presence_macro(const ir::Target& target);

/// What a function that uses the version's instructions is declared with. Empty if the flags of the
/// whole file allow them.
std::string enabling_attribute(const Version& version, Prelude& prelude);

/// A C condition that the machine can run the version's instructions; empty if any can.
std::string machine_test(const Version& version, Prelude& prelude);

}  // namespace lw::backends
