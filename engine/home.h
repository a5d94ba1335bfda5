// The files that ship with the tool.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "frontend/translation_unit.h"
#include "ir/target.h"

namespace lw::engine {

/// `name` is "include", "hwlib", "scripts", "examples" or "docs", or a path inside one.
std::string home_folder(const std::string& name);

/// Of the hardware libraries.
std::set<std::string> bundled_names();

/// Reads "host", a library that ships with the tool, or the folder of a user's. "+EXTRA" and
/// "@BITS" may follow the name.
ir::Target load_target(const std::string& name);

/// The processor's features that the target needs even without its extras.
std::vector<std::string> base_features(const ir::Target& target);

/// The user's flags, after those that make the source mean what it does on the target.
std::vector<std::string> flags_to_parse_with(const ir::Target& target,
                                             const std::vector<std::string>& flags);

/// With the libraries that may describe a source's intrinsics: `named` ones, which also choose the
/// machine that it is parsed for, then those of `targets` that are users' own, then the bundled.
frontend::ParseOptions parse_options(
    std::vector<std::string> flags, const std::vector<std::string>& named,
    const std::vector<std::shared_ptr<const ir::Target>>& targets = {});

}  // namespace lw::engine
