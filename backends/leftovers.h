// What becomes of a file's intrinsics headers and vector helpers once its vector code is replaced.
#pragma once

#include <string>
#include <vector>

#include "backends/changes.h"

namespace lw::backends {

struct TextEdit {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string text;  ///< With line feeds.
};

/// Removes the private helpers that nothing uses any more. If the file is now meant for other
/// architectures too, puts its other unused vector code and the headers under `#if`.
std::vector<TextEdit> retire_vector_code(const std::vector<Change>& changes,
                                         const PrintOptions& options);

/// The conditions for `#if` under which the new code means what the original does. Lifted code
/// means the same on every machine.
std::vector<std::string> branches_of(const Change& change);

/// The test of the target under which alone the new code is compiled, or nothing. There is one for
/// `Placement::Beside`, and where the original has branches for other machines.
std::string beside_condition(const Change& change, const PrintOptions& options);

}  // namespace lw::backends
