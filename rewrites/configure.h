// The configuration that an instruction needs.
#pragma once

#include "rewrites/rewrite.h"

namespace lw::rewrites {

/// Instructions that write the settings that `call` needs, to go just before it. Nothing here is
/// trusted: `checker::configured` follows each step.
ir::Block configuration_for(Rewrite& rw, const ir::Stmt& call);

}  // namespace lw::rewrites
