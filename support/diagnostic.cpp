#include "support/diagnostic.h"

#include <fmt/core.h>

#include <algorithm>

namespace lw {
namespace {

constexpr std::size_t kLongestExcerpt = 200;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string location(const SourceRange& where, bool whole_line) {
  if (!where) return "loopwright";
  if (whole_line) return fmt::format("{}:{}", where.file->path, where.line());
  return fmt::format("{}:{}:{}", where.file->path, where.line(), where.column());
}

std::string excerpt(const SourceRange& where, bool whole_line) {
  if (!where) return "";
  SourceRange line = where.first_line();
  if (line.text().starts_with(kByteOrderMark) && where.begin >= line.begin + kByteOrderMark.size())
    line.begin += kByteOrderMark.size();
  if (line.text().empty() || line.text().size() > kLongestExcerpt ||
      line.text().find('\0') != std::string_view::npos) {
    return "";
  }
  std::string text = fmt::format("{:5} | {}\n", where.line(), line.text());
  if (whole_line || where.begin >= line.end) return text;
  std::string marks(line.text().substr(0, where.begin - line.begin));
  // The later bytes of a UTF-8 character take no column.
  std::erase_if(marks, [](char c) { return (c & 0xC0) == 0x80; });
  std::ranges::replace_if(marks, [](char c) { return c != '\t'; }, ' ');
  marks += '^';
  const std::size_t end = std::min(where.end, line.end);
  if (end > where.begin) marks.append(end - where.begin - 1, '~');
  return text + "      | " + marks + "\n";
}

}  // namespace

std::string tag(const Diagnostic& diagnostic) {
  switch (diagnostic.problem) {
    case Problem::Unsafe: return diagnostic.rule.empty() ? "unsafe" : diagnostic.rule;
    case Problem::Undecided: return "undecided";
    case Problem::Unsupported: return "unsupported";
    case Problem::Internal: return "internal";
    case Problem::BadInput: break;
  }
  return "";
}

std::string render(const Diagnostic& diagnostic) {
  const std::string word = tag(diagnostic);
  std::string text =
      fmt::format("{}: error: {}{}\n", location(diagnostic.where, diagnostic.whole_line),
                  diagnostic.message, word.empty() ? "" : " [" + word + "]");
  text += excerpt(diagnostic.where, diagnostic.whole_line);
  for (const std::string& detail : diagnostic.details) text += "      | " + detail + "\n";
  for (const Note& note : diagnostic.notes) {
    if (note.where) text += location(note.where, false) + ": ";
    text += "note: " + note.message + "\n" + excerpt(note.where, false);
    for (const std::string& detail : note.details) text += "      " + detail + "\n";
  }
  if (!diagnostic.help.empty()) text += "help: " + diagnostic.help + "\n";
  return text;
}

bool is_refusal(Problem problem) {
  return problem != Problem::BadInput && problem != Problem::Internal;
}

int exit_code(Problem problem) {
  if (is_refusal(problem)) return 1;
  return problem == Problem::BadInput ? 2 : 3;
}

void fail(Problem problem, std::string message, SourceRange where) {
  throw Failure({.problem = problem, .message = std::move(message), .where = std::move(where)});
}

}  // namespace lw
