// The white space of source text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/source.h"

namespace lw::backends {

/// Without their line ends, CRLF included.
std::vector<std::string_view> lines_of(std::string_view text);
std::string_view leading_space(std::string_view line);
std::size_t line_start(std::string_view text, std::size_t offset);

/// Gives each line the indentation `to` in place of `from`, and ends it with a line feed. Empty
/// lines, continued lines and directives in the first column stay where they are.
std::string reindent(std::string_view text, std::string_view from, std::string_view to);

/// How a function is laid out.
struct Layout {
  std::string line_end;
  std::string margin;  ///< The indentation of its statements.
  std::string step;    ///< One level of indentation.

  /// `body` goes from brace to brace, and one of its statements starts at `statement`.
  static Layout of(const SourceRange& body, std::size_t statement);
  /// `text`, whose lines end in line feeds, with the function's line ends.
  std::string with_line_ends(std::string_view text) const;
};

}  // namespace lw::backends
