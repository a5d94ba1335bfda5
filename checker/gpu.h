// What code must satisfy to run on a GPU with its sequential meaning, races apart.
#pragma once

#include "checker/verdict.h"
#include "ir/target.h"

namespace lw::checker {

/// Proves that loops nest as a GPU's teams do and within its limits, that each instruction has its
/// whole team, and that each local is reached only by the threads that have it.
Verdict fits_gpu(const Context& entry, const ir::Target& target, const ir::Block& body);

/// Proves that a local in a plain memory has a constant size, which shared memory could hold alone.
Verdict fits_memory(const ir::Target& target, const ir::Symbol& local, const SourceRange& where);

/// How many iterations a loop over `team`, which is narrower than a block, may have inside
/// `around`.
std::int64_t most_teams(const ir::Gpu& gpu, ir::Team team, ir::Team around);

}  // namespace lw::checker
