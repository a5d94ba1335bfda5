#include "rewrites/tokens.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

namespace lw::rewrites {
namespace {

constexpr std::array<std::string_view, 19> kLongOperators = {
    "<<=", ">>=", "->", "<=", ">=", "==", "!=", "&&", "||", "<<",
    ">>",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^="};

bool is_word_part(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || byte >= 0x80;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::size_t token_length(std::string_view text) {
  if (!is_word_part(text[0])) {
    const auto* const found = std::ranges::find_if(
        kLongOperators, [&](std::string_view sign) { return text.starts_with(sign); });
    return found == kLongOperators.end() ? 1 : found->size();
  }
  std::size_t length = 1;
  while (length < text.size() &&
         (is_word_part(text[length]) || (is_digit(text[0]) && text[length] == '.')))
    ++length;
  return length;
}

class Matcher {
 public:
  Matcher(const Tokens& pattern, const Tokens& text) : pattern_(pattern), text_(text) {}

  bool match(std::size_t p, std::size_t t) {
    while (p < pattern_.size() && pattern_[p] != "_") {
      if (t == text_.size() || pattern_[p++] != text_[t++]) return false;
    }
    if (p == pattern_.size()) return t == text_.size();
    if (!tried_.emplace(p, t).second) return false;
    const bool is_subscript = p > 0 && pattern_[p - 1] == "[";
    int depth = 0;
    for (std::size_t end = t; end < text_.size(); ++end) {
      const std::string_view token = text_[end];
      if (token == "(" || token == "[") ++depth;
      if (token == ")" || token == "]") --depth;
      const bool joins_subscripts =
          is_subscript && token == "]" && end + 1 < text_.size() && text_[end + 1] == "[";
      if (depth < 0 && !joins_subscripts) return false;
      if (depth == 0 && match(p + 1, end + 1)) return true;
    }
    return false;
  }

 private:
  const Tokens& pattern_;
  const Tokens& text_;
  std::set<std::pair<std::size_t, std::size_t>> tried_;
};

}  // namespace

Tokens tokenize(std::string_view text) {
  Tokens tokens;
  while (!text.empty()) {
    const std::size_t length = token_length(text);
    if (std::isspace(static_cast<unsigned char>(text[0])) == 0)
      tokens.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return tokens;
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_word_part);
}

bool is_path(std::string_view text) {
  int depth = 0;
  bool has_word = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    depth += c == '[' || c == '(' ? 1 : c == ']' || c == ')' ? -1 : 0;
    if (text.substr(at).starts_with("->") || text.substr(at).starts_with("::")) {
      ++at;
    } else if (is_word_part(c)) {
      if (is_digit(c) && !has_word) return false;
      has_word = true;
    } else if (std::string_view(depth > 0 ? ".[]() +-*<>," : ".])").find(c) == std::string::npos) {
      return false;
    }
  }
  return has_word && depth == 0;
}

bool matches(const Tokens& pattern, const Tokens& text) {
  return Matcher(pattern, text).match(0, 0);
}

}  // namespace lw::rewrites
