#pragma once

#include "runner/subject.h"

namespace lw::runner {

/// Fails as unsupported if valid inputs cannot be made up: the kernel holds code that is not
/// understood, or takes subscripts or bounds from an array whose values have no known range.
void require_inventable_inputs(const KernelPair& kernel);

}  // namespace lw::runner
