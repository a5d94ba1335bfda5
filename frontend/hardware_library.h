#pragma once

#include <string>
#include <vector>

#include "ir/target.h"

namespace lw::frontend {

/// What `-t NAME+EXTRA@BITS` adds to the name.
struct Variant {
  std::vector<std::string> extras;  ///< "all" stands for every one.
  int vector_bits = 0;              ///< 0 for the least.
};

/// Reads the hardware library whose entry file is `folder`/library.h. `include_folder` holds
/// <loopwright/hardware.h>. A mistake in the library is bad input, located in its files.
/// `files`, if given, receives every file that was compiled.
ir::Target read_hardware_library(const std::string& folder, const std::string& include_folder,
                                 const Variant& variant = {},
                                 std::vector<SourceFile>* files = nullptr);

}  // namespace lw::frontend
