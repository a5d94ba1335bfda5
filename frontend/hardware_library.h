#pragma once

#include <string>

#include "ir/target.h"

namespace lw::frontend {

/// Reads the hardware library whose entry file is `folder`/library.h. `include_folder` holds
/// <loopwright/hardware.h>. A mistake in the library is bad input, located in its files.
ir::Target read_hardware_library(const std::string& folder, const std::string& include_folder);

}  // namespace lw::frontend
