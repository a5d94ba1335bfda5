#include "cli/diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace lw::cli {
namespace {

constexpr std::size_t kContext = 3;
/// Beyond this table size the differing middle is replaced whole: longer, but as correct.
constexpr std::size_t kLargestTable = std::size_t{1} << 26;

using Lines = std::span<const std::string_view>;

struct Edit {
  char mark = ' ';  ///< ' ', '-' or '+'.
  std::string_view line;
};

void append(std::vector<Edit>& edits, char mark, Lines lines) {
  for (const std::string_view line : lines) edits.push_back({mark, line});
}

/// Keeps a longest common subsequence.
void align(std::vector<Edit>& edits, Lines a, Lines b) {
  std::size_t i = 0;
  std::size_t j = 0;
  if (a.size() * b.size() <= kLargestTable) {
    std::vector<std::uint16_t> table((a.size() + 1) * (b.size() + 1));
    const auto common = [&](std::size_t x, std::size_t y) -> std::uint16_t& {
      return table[x * (b.size() + 1) + y];
    };
    for (std::size_t x = a.size(); x-- > 0;) {
      for (std::size_t y = b.size(); y-- > 0;) {
        common(x, y) =
            a[x] == b[y] ? common(x + 1, y + 1) + 1 : std::max(common(x + 1, y), common(x, y + 1));
      }
    }
    while (i < a.size() && j < b.size()) {
      if (a[i] == b[j]) {
        edits.push_back({' ', a[i++]});
        ++j;
      } else if (common(i + 1, j) >= common(i, j + 1)) {
        edits.push_back({'-', a[i++]});
      } else {
        edits.push_back({'+', b[j++]});
      }
    }
  }
  append(edits, '-', a.subspan(i));
  append(edits, '+', b.subspan(j));
}

std::vector<Edit> edits_between(Lines a, Lines b) {
  const std::size_t head = std::ranges::mismatch(a, b).in1 - a.begin();
  const Lines rest_a = a.subspan(head);
  const Lines rest_b = b.subspan(head);
  const std::size_t tail =
      std::mismatch(rest_a.rbegin(), rest_a.rend(), rest_b.rbegin(), rest_b.rend()).first -
      rest_a.rbegin();
  std::vector<Edit> edits;
  append(edits, ' ', a.first(head));
  align(edits, rest_a.first(rest_a.size() - tail), rest_b.first(rest_b.size() - tail));
  append(edits, ' ', a.last(tail));
  return edits;
}

/// "start,count" for the side that lacks the lines marked `absent`.
std::string hunk_range(std::span<const Edit> edits, std::size_t begin, std::size_t end,
                       char absent) {
  const std::size_t before = begin - std::ranges::count(edits.first(begin), absent, &Edit::mark);
  const std::size_t count =
      end - begin - std::ranges::count(edits.subspan(begin, end - begin), absent, &Edit::mark);
  return fmt::format("{},{}", count == 0 ? before : before + 1, count);
}

}  // namespace

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    lines.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return lines;
}

std::string diff_marks(Lines before, Lines after) {
  std::string marks;
  for (const Edit& edit : edits_between(before, after)) marks += edit.mark;
  return marks;
}

std::string unified_diff(std::string_view path, std::string_view before, std::string_view after) {
  if (before == after) return "";
  const std::vector<Edit> edits = edits_between(split_lines(before), split_lines(after));
  std::string text = fmt::format("--- {0}\t(original)\n+++ {0}\t(scheduled)\n", path);
  for (std::size_t first = 0; first < edits.size(); ++first) {
    if (edits[first].mark == ' ') continue;
    std::size_t last = first;
    for (std::size_t k = first; k < edits.size() && k <= last + 2 * kContext + 1; ++k) {
      if (edits[k].mark != ' ') last = k;
    }
    const std::size_t begin = first - std::min(first, kContext);
    const std::size_t end = std::min(edits.size(), last + kContext + 1);
    text += fmt::format("@@ -{} +{} @@\n", hunk_range(edits, begin, end, '+'),
                        hunk_range(edits, begin, end, '-'));
    for (std::size_t k = begin; k < end; ++k) {
      text += edits[k].mark;
      text += edits[k].line;
      if (!edits[k].line.ends_with('\n')) text += "\n\\ No newline at end of file\n";
    }
    first = last;
  }
  return text;
}

}  // namespace lw::cli
