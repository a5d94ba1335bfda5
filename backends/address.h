// Row-major addresses.
#pragma once

#include "backends/ranges.h"
#include "ir/stmt.h"

namespace lw::backends {

/// The element's offset in Horner form: `(i * H + j) * W + k`. Unless the buffer's rows may
/// overlap, each intermediate result is a subscript, is an offset in the buffer, or fits by
/// `ranges`.
ir::Expr flat_offset(const ir::Load& element, const Ranges& ranges);

/// The offset of a pointer argument that may lie anywhere, since the instruction need not touch
/// that element: a prefetch, a gather, or a move under a mask. Null for any other argument.
/// In an array with parts, it counts from the start of the last dimension.
ir::Expr untouched_offset(const ir::Call& call, std::size_t argument);

}  // namespace lw::backends
