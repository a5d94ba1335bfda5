// Diagnostics in SARIF 2.1.0, which code hosts and editors read.
#pragma once

#include <optional>
#include <string>

#include "support/diagnostic.h"

namespace lw::cli {

/// The log of one run. It has no results if nothing went wrong.
std::string sarif_log(const std::optional<Diagnostic>& failure);

}  // namespace lw::cli
