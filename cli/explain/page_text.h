#pragma once

#include <string_view>

namespace lw::cli {

/// page/page.html with its style sheet and its scripts. Its data is still the hole "{{story}}".
std::string_view page_text();

}  // namespace lw::cli
