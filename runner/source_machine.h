// An original that uses intrinsics needs a machine of its own, whatever the output's target is.
#pragma once

#include <optional>

#include "runner/subject.h"

namespace lw::runner {

/// The subject with the target and the flags for its original; nothing if that needs no others.
std::optional<Subject> on_source_machine(const Subject& subject);

/// Whether the original's intrinsics are of another architecture than the subject's target.
bool crosses_architectures(const Subject& subject);

}  // namespace lw::runner
