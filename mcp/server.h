// `loopwright mcp`: the Model Context Protocol on standard input and output.
#pragma once

#include <string>
#include <vector>

namespace lw::mcp {

/// Confines this thread to the working folder, and serves until the input ends. `readable` are
/// other folders that it may read, and `granted` the opt-ins and kinds of fact that an agent may
/// use.
void serve(const std::vector<std::string>& readable, const std::vector<std::string>& granted);

}  // namespace lw::mcp
