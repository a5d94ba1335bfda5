// The `#if` groups elsewhere in a function on which the reading of a region rests.
#pragma once

#include <string>
#include <vector>

#include "frontend/passages.h"

namespace lw::frontend {

/// The conditions of the groups beside `region` that may declare, change or take the address of
/// what it uses, or overwrite what it leaves. `body` holds its statements and its annotations.
/// Refuses a condition that may mean something else at the region.
std::vector<std::string> outer_branches(const FunctionText& text, Room region,
                                        const clang::CompoundStmt& body);

}  // namespace lw::frontend
