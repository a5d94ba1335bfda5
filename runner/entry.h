#pragma once

#include <string>
#include <string_view>

#include "runner/subject.h"

namespace lw::runner {

bool is_c(const Subject& subject);

/// `text` with the function through which the worker calls the subject's kernels. It goes into the
/// same file, to reach kernels that are static, inline or templates. Messages call the text `name`.
std::string with_entry(const Subject& subject, std::string_view text, std::string_view name);

}  // namespace lw::runner
