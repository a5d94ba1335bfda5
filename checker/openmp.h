// What the source's OpenMP directives permit.
#pragma once

#include <optional>

#include "checker/context.h"

namespace lw::checker {

/// Whether one `reduction` clause covers every assignment to `buffer` in the block.
bool clause_permits_regrouping(const ir::Kernel& kernel, const ir::Sym& buffer,
                               const ir::Block& block);

/// Whether the assignment stems from one that the source made atomic.
bool was_atomic(const ir::Kernel& kernel, const ir::Assign& assign, const SourceRange& where);

/// The operator of the `reduction` clause that `loop` may have for `buffer`: the loop only updates
/// that scalar, by the operator that the source's clause names.
std::optional<ir::OpKind> clause_reduction(const ir::Kernel& kernel, const ir::Stmt& loop,
                                           const ir::Sym& buffer);

/// Refuses a kernel in which a `parallel for` of the source cannot be proved free of races.
void require_sound_directives(const Context& entry);

}  // namespace lw::checker
