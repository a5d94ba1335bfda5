// Finding the regions of a function that cannot be read as a whole.
#pragma once

#include <functional>

#include "frontend/passages.h"
#include "ir/function.h"

namespace lw::frontend {

/// Completes a kernel, or refuses it.
using Finish = std::function<void(ir::Kernel&)>;

/// Adds the regions and the unread loops to `function`.
void find_regions(const FunctionText& text, const Finish& finish, ir::Function& function);

/// Adds every loop in `body` as unread, for one reason.
void leave_unread(const Parsed& parsed, const clang::Stmt* body, const Diagnostic& obstacle,
                  ir::Function& function);

}  // namespace lw::frontend
