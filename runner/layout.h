// Putting a call's arguments into memory.
#pragma once

#include <optional>
#include <vector>

#include "runner/calls.h"
#include "runner/contents.h"
#include "runner/extents.h"

namespace lw::runner {

/// Two arrays in one region: the first element of the extent of `second` lies `distance` bytes
/// after that of `first`.
struct Overlap {
  std::size_t first = 0;
  std::size_t second = 0;
  std::int64_t distance = 0;
};

/// Each array gets exactly its extent, and is writable only if the kernel assigns to it.
Request lay_out(const ir::Kernel& kernel, const Arguments& arguments,
                const std::vector<Contents>& contents, const std::vector<Extent>& extents,
                const std::optional<Overlap>& overlap = {});

}  // namespace lw::runner
