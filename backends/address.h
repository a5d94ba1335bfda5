// Row-major addresses.
#pragma once

#include "backends/ranges.h"

namespace lw::backends {

/// The element's offset in Horner form: `(i * H + j) * W + k`. Unless the buffer's rows may
/// overlap, each intermediate result is a subscript, is an offset in the buffer, or fits by
/// `ranges`.
ir::Expr flat_offset(const ir::Load& element, const Ranges& ranges);

}  // namespace lw::backends
