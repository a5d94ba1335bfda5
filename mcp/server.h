// `loopwright mcp`: the Model Context Protocol on standard input and output.
#pragma once

#include <string>
#include <vector>

namespace lw::mcp {

/// Confines this thread to the working folder, and serves until the input ends. `readable` are
/// other folders that it may read.
void serve(const std::vector<std::string>& readable);

}  // namespace lw::mcp
