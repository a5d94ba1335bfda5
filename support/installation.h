// Where the running copy of Loopwright is. A build folder is laid out like an installed tree.
#pragma once

#include <string>
#include <string_view>

namespace lw {

/// The program, or the shared library, that holds this code.
const std::string& own_binary();

/// The absolute path, without links, of a file such as "share/loopwright/hwlib". That file need not
/// exist, but it is bad input if the binary has been parted from its tree.
std::string installed_path(std::string_view relative);

}  // namespace lw
