// Paths such as `layer->size`, which new code reads on entry although the original may never do so.
#pragma once

#include <optional>
#include <vector>

#include "backends/printer.h"
#include "checker/context.h"

namespace lw::backends {

/// The scalars and buffers that the code mentions, and the scalars in those buffers' extents.
std::vector<ir::Sym> symbols_used_by(const ir::Block& block, const std::vector<ir::Expr>& exprs);

/// Conditions under which the paths of `symbols` may be evaluated on entry: the original is then
/// sure to read each of them, or at least the object that holds it. Each condition may be evaluated
/// once those before it hold. Nothing if there are no such conditions.
std::optional<std::vector<ir::Expr>> find_conditions_to_read(const ir::Kernel& kernel,
                                                             const Region& region,
                                                             const std::vector<ir::Sym>& symbols);
/// The same, less what is declared. Refuses if there are none, or if they cannot hold together.
std::vector<ir::Expr> conditions_to_read(const checker::Context& entry, const Region& region,
                                         const std::vector<ir::Sym>& symbols);

/// Whether a store in `block` could change the value of one of the kernel's paths.
bool may_change_a_path(const ir::Kernel& kernel, const ir::Block& block);

/// The scalars and plain pointers that `block` uses and that are more than a name.
std::vector<ir::Sym> paths_to_name(const ir::Kernel& kernel, const ir::Block& block);
/// Declares a constant for each, which spares the compiler from reading it again after each store.
void name_paths(Printer& printer, const ir::Block& block);

}  // namespace lw::backends
