// A pointer that a region moves for other code to read. The IR has no pointers, so the region
// stores the distance in a scalar, which the back end declares and then adds to the pointer.
#pragma once

#include <optional>
#include <string>

#include "ir/expr.h"

namespace lw::ir {

/// An array of rank 0, for the kernel's parameters.
Symbol distance_moved(const std::string& pointer);

/// The pointer's name, if the parameter is such a scalar.
std::optional<std::string> moved_pointer(const Symbol& parameter);

}  // namespace lw::ir
