// Command lines as lists of words.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace lw::runner {

using Words = std::vector<std::string>;

Words joined(std::initializer_list<Words> parts);
/// Splits at spaces outside quotes, and drops the quotes.
Words split_command(std::string_view command);
std::string replace_all(std::string text, std::string_view old, std::string_view next);

}  // namespace lw::runner
