// Which elements of its arrays a kernel may touch.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "runner/scope.h"

namespace lw::runner {

/// The flat offsets [first, end) from an array's pointer.
struct Extent {
  std::int64_t first = 0;
  std::int64_t end = 0;

  std::int64_t size() const { return end - first; }
  bool holds(std::int64_t offset) const { return offset >= first && offset < end; }
  /// The least extent that holds both.
  Extent joined(const Extent& other) const;
};

/// The row-major offset of an element. It is right even where a guard on the shape fails.
ir::Expr flat_offset(const ir::Sym& buffer, const std::vector<ir::Expr>& index);

/// What the array's declared shape covers, if it has one.
std::optional<Extent> declared_extent(const ir::Sym& array, const Scope& scope);

/// An extent for each parameter, found without running the kernel. It errs by being too wide, and
/// gives nothing if a subscript has no useful bound.
std::optional<std::vector<Extent>> estimate_extents(const ir::Kernel& kernel,
                                                    const Arguments& arguments);

}  // namespace lw::runner
