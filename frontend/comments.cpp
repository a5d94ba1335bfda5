#include "frontend/comments.h"

namespace lw::frontend {
namespace {

std::string with_plain_line_ends(std::string_view comment) {
  std::string text(comment);
  for (std::size_t at = 0; (at = text.find("\r\n", at)) != std::string::npos;) text.erase(at, 1);
  return text;
}

}  // namespace

void CommentQueue::take_before(std::size_t offset, std::vector<std::string>& taken) {
  for (; !rest_.empty() && rest_.front().begin < offset; rest_ = rest_.subspan(1)) {
    if (rest_.front().is_comment() && !rest_.front().in_directive)
      taken.push_back(with_plain_line_ends(rest_.front().text));
  }
}

std::string CommentQueue::take_beside(std::size_t offset) {
  std::span<const Token> next = between(rest_, offset, std::string::npos);
  if (!next.empty() && next[0].kind == clang::tok::l_brace && !next[0].starts_line) {
    next = next.subspan(1);
  }
  if (next.size() < 2 || !next[0].is_comment() || next[0].starts_line || !next[1].starts_line) {
    return {};
  }
  rest_ = next.subspan(1);
  return with_plain_line_ends(next[0].text);
}

}  // namespace lw::frontend
