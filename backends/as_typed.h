// Statements inside a region that keep their text, so that their macros do.
#pragma once

#include <map>
#include <string>

#include "backends/region.h"

namespace lw::backends {

/// The text of each top-level statement that uses a macro, that the schedule left alone, and that
/// means the same in the new code as in the old.
std::map<ir::StmtId, std::string> statements_as_typed(const Region& region,
                                                      const ir::KernelSource& source);

}  // namespace lw::backends
