// The function's declaration as it is written, which the functions beside it follow.
#pragma once

#include <string>
#include <vector>

#include "ir/kernel.h"

namespace lw::backends::cuda {

struct Signature {
  std::string name;                     ///< Without its scope.
  std::string specifiers;               ///< What gives another function the same linkage.
  std::vector<std::string> parameters;  ///< Without their default arguments.
};

/// Refuses a function beside which no device entry can stand.
void require_entries(const ir::Kernel& kernel);

Signature read_signature(const ir::Kernel& kernel);

}  // namespace lw::backends::cuda
