#include "backends/layout.h"

#include <algorithm>

#include "backends/tokens.h"

namespace lw::backends {

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines.push_back(line);
  }
  return lines;
}

std::string_view leading_space(std::string_view line) {
  return line.substr(0, line.find_first_not_of(" \t"));
}

std::size_t line_start(std::string_view text, std::size_t offset) {
  return text.substr(0, offset).rfind('\n') + 1;
}

std::string reindent(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  bool is_continued = false;
  for (std::string_view line : lines_of(text)) {
    if (!line.empty() && !line.starts_with('#') && !is_continued) {
      line.remove_prefix(line.starts_with(from) ? from.size() : leading_space(line).size());
      result += to;
    }
    result += line;
    result += '\n';
    is_continued = line.ends_with('\\');
  }
  return result;
}

Layout Layout::of(const SourceRange& body, std::size_t statement) {
  const std::string_view text = body.file->text;
  const auto space_at = [&](std::size_t offset) {
    return std::string(leading_space(text.substr(line_start(text, offset))));
  };
  // Pragmas and a label are often set out from their statement.
  const auto code_at = [&](std::size_t offset) {
    const std::vector<Token> start = scan_code(text.substr(offset, body.end - offset));
    const Token& first = start.size() > 2 && start[1].text == ":" ? start[2] : start.front();
    return static_cast<std::size_t>(first.text.data() - text.data());
  };
  statement = code_at(statement);
  Layout layout{.line_end = "\n", .margin = space_at(statement), .step = "  "};

  std::size_t line_feed = text.find('\n', body.begin);
  if (line_feed == std::string_view::npos) line_feed = text.rfind('\n');
  if (line_feed != std::string_view::npos && text.substr(0, line_feed).ends_with('\r'))
    layout.line_end = "\r\n";

  const std::string outer = space_at(body.end - 1);
  const std::size_t first = code_at(body.begin + 1);
  const std::string inner = space_at(line_start(text, first) > body.begin ? first : statement);
  if (inner.size() > outer.size() && inner.starts_with(outer))
    layout.step = inner.substr(outer.size());
  const std::vector<Token> before =
      scan_code(text.substr(line_start(text, statement), statement - line_start(text, statement)));
  if (line_start(text, statement) <= body.begin) {
    layout.margin = outer + layout.step;
  } else if (!before.empty() && (before.back().text == ")" || before.back().text == "{")) {
    layout.margin += layout.step;
  }
  return layout;
}

std::string Layout::with_line_ends(std::string_view text) const {
  std::string result;
  for (const char c : text) {
    if (c == '\n') {
      result += line_end;
    } else {
      result += c;
    }
  }
  return result;
}

}  // namespace lw::backends
