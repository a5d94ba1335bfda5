// The part of a function that new code replaces.
#pragma once

#include <optional>
#include <span>

#include "backends/file.h"
#include "ir/kernel_source.h"

namespace lw::backends {

/// A run of top-level statements. The code around it needs nothing that it declares, nor any value
/// that it leaves in a variable that the IR folded away.
struct Region {
  std::span<const ir::SourceStatement> preceding;
  std::span<const ir::SourceStatement> statements;  ///< Never empty.
  std::span<const ir::SourceStatement> following;

  ir::Block earlier;                                        ///< What runs before the region.
  ir::Block before;                                         ///< What the region was.
  ir::Block after;                                          ///< What it has become.
  std::optional<std::vector<ir::StmtId>> reordered_within;  ///< As in `Scheduled`.

  SourceRange where() const;
};

/// The smallest region that covers all that the schedule changed; nothing if it changed nothing.
/// It also covers the statements that start within `least`.
std::optional<Region> find_region(const Scheduled& kernel, const SourceRange& least = {});

}  // namespace lw::backends
