// The words of the C-like text in scripts: patterns, conditions and layouts.
#pragma once

#include <string_view>
#include <vector>

namespace lw::rewrites {

using Tokens = std::vector<std::string_view>;

/// The tokens point into `text`.
Tokens tokenize(std::string_view text);

bool is_identifier(std::string_view text);
/// An identifier, or what can be made from the name of a path: `layer->weight_v`, `p[].x`.
bool is_path(std::string_view text);

/// Whether `pattern` is all of `text`, where `_` stands for any tokens whose brackets balance,
/// and `[_]` for any number of subscripts.
bool matches(const Tokens& pattern, const Tokens& text);

}  // namespace lw::rewrites
