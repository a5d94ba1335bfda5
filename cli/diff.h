#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lw::cli {

/// Each keeps its line end.
std::vector<std::string_view> split_lines(std::string_view text);

/// For each line of a diff from `before` to `after`: ' ' if kept, '-' if removed, '+' if added.
std::string diff_marks(std::span<const std::string_view> before,
                       std::span<const std::string_view> after);

/// The change from `before` to `after` as `patch -p0` reads it; empty if there is none.
std::string unified_diff(std::string_view path, std::string_view before, std::string_view after);

}  // namespace lw::cli
