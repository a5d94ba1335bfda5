#pragma once

#include <functional>

namespace lw {

/// Runs `work` on a thread with a large stack, since Clang and the IR's traversals recurse as
/// deeply as the user's expressions nest. Waits for it, and passes on what it throws.
void on_deep_stack(const std::function<void()>& work);

}  // namespace lw
