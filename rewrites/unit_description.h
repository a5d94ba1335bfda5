// What scripts are told of a matrix unit, so that one operator serves all targets.
#pragma once

#include "rewrites/value.h"

namespace lw::ir {
struct Target;
}  // namespace lw::ir

namespace lw::rewrites {

/// The `Unit` of scripts/loopwright/types.lua; nil if the target has none.
Value describe_unit(const ir::Target& target);

/// `target.teams`: a GPU's memories, queues, and the instructions of its teams and queues. Nil for
/// other targets.
Value describe_teams(const ir::Target& target);

}  // namespace lw::rewrites
