#pragma once

#include <set>
#include <string>

namespace lw::cli {

/// A rule for Make or Ninja by which `output` depends on those of `inputs` that are files. Each
/// also gets an empty rule, so that deleting it does not stop the build.
std::string depfile_text(const std::string& output, const std::set<std::string>& inputs);

}  // namespace lw::cli
