// Just enough lexing of C and C++ to find names, comments and directives in source text.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace lw::backends {

struct Token {
  enum class Kind : std::uint8_t { Word, Literal, Punctuation, Comment, Directive };
  Kind kind;
  std::string_view text;  ///< Points into the scanned text, and holds no final line end.
};

std::vector<Token> scan(std::string_view text);
/// Without comments and directives.
std::vector<Token> scan_code(std::string_view text);

using Words = std::set<std::string, std::less<>>;

/// The identifiers and keywords of the code.
Words words_in(std::string_view text);
/// The words outside parentheses and function bodies: all that the file may declare at file,
/// namespace or class scope, and more.
Words outer_words_in(std::string_view text);

bool is_word_character(char c);

}  // namespace lw::backends
