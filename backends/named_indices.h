// Constants for the indices that would otherwise be repeated or recomputed.
#pragma once

#include "backends/printer.h"

namespace lw::backends {

/// Declares the costly upper bounds, of `loop` and of the loops inside it, that can be computed
/// before it; and such subscripts and strides, if it uses them often.
void name_bounds(Printer& printer, const ir::Stmt& loop);

/// Declares the `int` arguments of `call` that need a cast and recur in `block`, which holds it.
void name_arguments(Printer& printer, const ir::Call& call, const ir::Block& block);

/// Declares a signed copy of each 64-bit unsigned parameter that `block` often uses as an index.
void name_signed_parameters(Printer& printer, const ir::Block& block);

}  // namespace lw::backends
