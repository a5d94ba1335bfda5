// A story for a terminal, as data, and as a page.
#pragma once

#include "cli/explain/story.h"
#include "cli/output.h"

namespace lw::cli {

/// `output` is the new file, or nothing if the script failed.
std::string as_text(const Story& story, const std::optional<std::string>& output);
Json as_json(const Story& story, const std::optional<std::string>& output);

/// One file of HTML that loads nothing else.
std::string as_page(const Story& story, const SourceFile& source, const std::string& output);

}  // namespace lw::cli
