// The OpenMP directives of new loops.
#pragma once

#include <string>

#include "backends/printer.h"
#include "checker/context.h"

namespace lw::backends {

/// `block` with `simd` and `collapse` left only where they are proved right, and with a `reduction`
/// clause in each pragma for the scalars that its loop shares. Both only give speed, so nothing is
/// refused. The loops that stay collapsed are nested perfectly.
ir::Block with_settled_pragmas(const checker::Context& entry, const ir::Block& block);

/// The loop and those that are collapsed into it, outermost first. Pragmas must be settled.
ir::Block collapsed_nest(const ir::Stmt& loop);

/// The numbers and pointers that `body`, the printed body of `loop`, reads and cannot change. Each
/// thread gets a copy: Clang would read a shared one again after every store of a vector or a byte.
/// `declared` holds the counters and the pointers to scratch around the loop.
std::vector<std::string> steady_variables(const Printer& printer, const ir::Stmt& loop,
                                          const std::vector<ir::Sym>& declared,
                                          std::string_view body);

/// Prints the loop's directive, and says whether it has one. `thread_limit` is C text, or empty.
bool print_directive(Printer& printer, const ir::Stmt& loop, bool starts_threads,
                     const std::string& thread_limit, const std::vector<std::string>& copied);

}  // namespace lw::backends
