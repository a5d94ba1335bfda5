// Reading and writing whole files. Failures are bad input that names the path and the cause.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "support/source.h"

namespace lw {

std::shared_ptr<const SourceFile> read_file(const std::string& path);

/// Leaves `path` either as it was or with all of `text`. Keeps its permissions and follows links.
void write_atomically(const std::string& path, std::string_view text);

}  // namespace lw
