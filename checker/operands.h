// Where an instruction's pointers and windows may lie.
#pragma once

#include "checker/verdict.h"
#include "ir/target.h"

namespace lw::checker {

/// Whether the operand may be in the memory of `buffer`.
bool takes_memory_of(const ir::Instruction& instruction, std::size_t operand,
                     const ir::Symbol& buffer);

/// Proves that the operand's offset in its buffer is a multiple of the alignment that it needs.
Verdict aligned(const Context& context, const ir::Stmt& call, std::size_t operand);

/// Proves that the host knows, before the launch, all that the instruction's `prepare` takes.
Verdict preparable(const ir::Stmt& call);

}  // namespace lw::checker
