// Where the threads of a block must wait for one another.
#pragma once

#include <unordered_map>

#include "checker/context.h"
#include "ir/target.h"

namespace lw::checker {

/// Each barrier is for the team that runs the statement together.
struct Barriers {
  std::unordered_map<ir::StmtId, ir::Team> before;
  std::unordered_map<ir::StmtId, ir::Team> ending;  ///< Last in the body of these loops.
};

/// Every statement ends in a join. This leaves out those between which no two threads are proved
/// to meet at one element. `launch` is an outermost loop over blocks that stands at `context`.
Barriers place_barriers(const Context& context, const ir::Stmt& launch);

}  // namespace lw::checker
