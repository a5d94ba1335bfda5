// The server's tools. They keep references to their arguments.
#pragma once

#include "mcp/confinement.h"
#include "mcp/draft.h"

namespace lw::mcp {

/// Opening, undoing, verifying, timing and saving.
std::vector<Tool> session_tools(Draft& draft, const Confinement& folder);
/// Scanning a file, the manual, the examples and `auto`.
std::vector<Tool> reading_tools(const Draft& draft, const Confinement& folder);
/// One for each primitive of the registry, and those for queries, operators and Lua.
std::vector<Tool> step_tools(Draft& draft);

/// Adds the optional argument `sizes`, which `size_options` turns into --size.
Tool& with_sizes(Tool& tool);
runner::Words size_options(const Json& given);

/// Adds the optional arguments `flags` and `build`, which `read_opening` reads.
Tool& with_source_arguments(Tool& tool);
/// With the paths checked, and defaults for what is not given.
Opening read_opening(const Json& arguments, const Confinement& folder);

}  // namespace lw::mcp
