#pragma once

#include <string>
#include <string_view>

#include "runner/subject.h"

namespace lw::runner {

bool is_c(const Subject& subject);
/// Whether the new text is CUDA.
bool uses_gpu(const Subject& subject);
/// The name of a function that the new text has beside a kernel, such as "_device".
std::string companion_of(const ir::Kernel& kernel, std::string_view suffix);

/// `text` with the function through which the worker calls the subject's kernels. It goes into the
/// same file, to reach kernels that are static, inline or templates. Messages call the text `name`.
std::string with_entry(const Subject& subject, std::string_view text, std::string_view name,
                       bool is_cuda = false);

/// Defines the function that tells the worker the machine's vector bits: 0 for a null target.
std::string length_function(const Subject& subject, const ir::Target* target);

/// `text` after a line that makes a compiler's messages call it `name`.
std::string located(std::string_view text, std::string_view name);

}  // namespace lw::runner
