// What a hardware library says of an instruction's asynchrony.
#pragma once

#include "frontend/parse.h"
#include "ir/target.h"

namespace lw::frontend {

/// Adds the queue, the fence and the host's preparation that the `lw::instruction` in `variable`
/// declares. The rest of `instruction` must have been read.
void read_queueing(const Parsed& parsed, const clang::VarDecl* variable,
                   ir::Instruction& instruction);

}  // namespace lw::frontend
