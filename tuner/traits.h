// A kernel in a few numbers, by which similar ones are found.
#pragma once

#include <map>
#include <string>

#include "ir/function.h"

namespace lw::tuner {

/// Counts of its loops, arrays and operations, by kind. No name from the source is among them.
using Traits = std::map<std::string, double>;

Traits traits_of(const ir::Function& function);
/// 0 for equal traits, and 1 for those with nothing in common.
double dissimilarity(const Traits& a, const Traits& b);

}  // namespace lw::tuner
