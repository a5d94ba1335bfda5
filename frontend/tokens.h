// The main file as it was written, before preprocessing.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "frontend/parse.h"

namespace lw::frontend {

struct Token {
  clang::tok::TokenKind kind = clang::tok::unknown;
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string_view text;
  bool starts_line = false;  ///< Lines joined by a backslash count as one.
  bool starts_directive = false;
  bool in_directive = false;

  bool is_comment() const { return kind == clang::tok::comment; }
};

/// Every token and comment, those in skipped `#if` branches included.
std::vector<Token> tokenize(const Parsed& parsed);

/// Those that begin in [begin, end).
std::span<const Token> between(std::span<const Token> tokens, std::size_t begin, std::size_t end);

/// The statement's text with its semicolon. It takes in all of any macro call at an end.
SourceRange statement_range(const Parsed& parsed, std::span<const Token> tokens,
                            const clang::Stmt* statement);

/// False if a later macro or a directive comes before the semicolon, so that the range lacks it.
bool holds_its_semicolon(const Parsed& parsed, std::span<const Token> tokens,
                         const clang::Stmt* statement);

}  // namespace lw::frontend
