#include "support/source.h"

#include <algorithm>

namespace lw {

std::string_view SourceRange::text() const {
  return std::string_view(file->text).substr(begin, end - begin);
}

int SourceRange::line() const {
  // `find` is many times faster than counting byte by byte.
  const std::string_view before = std::string_view(file->text).substr(0, begin);
  int number = 1;
  for (std::size_t at = before.find('\n'); at != before.npos; at = before.find('\n', at + 1))
    ++number;
  return number;
}

int SourceRange::column() const { return 1 + static_cast<int>(begin - first_line().begin); }

SourceRange SourceRange::first_line() const {
  const std::string& all = file->text;
  const std::size_t previous = begin == 0 ? std::string::npos : all.rfind('\n', begin - 1);
  const std::size_t start = previous == std::string::npos ? 0 : previous + 1;
  return {file, start, std::min(all.find_first_of("\r\n", start), all.size())};
}

SourceRange line_of(std::shared_ptr<const SourceFile> file, int number) {
  std::size_t start = 0;
  for (int line = 1; line < number; ++line) {
    const std::size_t newline = file->text.find('\n', start);
    if (newline == std::string::npos) break;
    start = newline + 1;
  }
  return SourceRange{std::move(file), start, start}.first_line();
}

}  // namespace lw
