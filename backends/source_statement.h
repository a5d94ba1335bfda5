// What the text of a statement does to variables that the IR folded away, such as a counter
// declared outside its loop or a pointer that moves. Each answer errs towards "yes".
#pragma once

#include <span>
#include <string>

#include "ir/kernel.h"
#include "ir/kernel_source.h"

namespace lw::backends {

bool may_modify(const ir::SourceStatement& statement, const std::string& name,
                const ir::KernelSource& source);

/// Whether it may see the value that `name` had before it.
bool may_read_first(const ir::SourceStatement& statement, const std::string& name);

bool any_mentions(std::span<const ir::SourceStatement> statements, const std::string& name);

}  // namespace lw::backends
