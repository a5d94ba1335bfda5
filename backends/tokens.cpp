#include "backends/tokens.h"

#include <algorithm>
#include <array>

namespace lw::backends {
namespace {

using Kind = Token::Kind;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

// Each of these measures the token at the start of `text`.

std::size_t through(std::string_view text, std::string_view closer, std::size_t from) {
  const std::size_t at = text.find(closer, from);
  return at == std::string_view::npos ? text.size() : at + closer.size();
}

/// Compilers let a backslash continue a line even if spaces follow it.
std::size_t logical_line(std::string_view text) {
  for (std::size_t end = text.find_first_of("\r\n"); end != std::string_view::npos;
       end = text.find_first_of("\r\n", end + (text.substr(end).starts_with("\r\n") ? 2 : 1))) {
    if (text[text.find_last_not_of(" \t", end - 1)] != '\\') return end;
  }
  return text.size();
}

std::size_t quoted(std::string_view text) {
  std::size_t at = 1;
  while (at < text.size() && text[at] != text[0] && text[at] != '\n')
    at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

std::size_t raw_string(std::string_view text, std::size_t quote) {
  const std::string_view delimiter = text.substr(quote + 1, text.find('(', quote) - quote - 1);
  return through(text, ")" + std::string(delimiter) + '"', quote);
}

std::size_t word(std::string_view text, std::string_view also = "") {
  std::size_t at = 0;
  while (at < text.size() &&
         (is_word_character(text[at]) || also.find(text[at]) != std::string_view::npos)) {
    ++at;
  }
  return at;
}

std::size_t punctuation(std::string_view text) {
  constexpr std::array<std::string_view, 22> kLong = {
      "<<=", ">>=", "++", "--", "->", "::", "<<", ">>", "<=", ">=", "==",
      "!=",  "&&",  "||", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^="};
  for (const std::string_view candidate : kLong) {
    if (text.starts_with(candidate)) return candidate.size();
  }
  return 1;
}

Token first_token(std::string_view text) {
  const auto take = [&](Kind kind, std::size_t size) { return Token{kind, text.substr(0, size)}; };
  if (text.starts_with("//")) return take(Kind::Comment, logical_line(text));
  if (text.starts_with("/*")) return take(Kind::Comment, through(text, "*/", 2));
  if (text[0] == '#') return take(Kind::Directive, logical_line(text));
  if (text[0] == '"' || text[0] == '\'') return take(Kind::Literal, quoted(text));
  if (is_digit(text[0])) return take(Kind::Literal, word(text, ".'"));
  const std::size_t size = word(text);
  if (size == 0) return take(Kind::Punctuation, punctuation(text));
  if (size <= 3 && text.substr(size - 1).starts_with("R\""))
    return take(Kind::Literal, raw_string(text, size));
  return take(Kind::Word, size);
}

}  // namespace

bool is_word_character(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
         static_cast<unsigned char>(c) >= 0x80;
}

std::vector<Token> scan(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<Token> tokens;
  while (!text.empty()) {
    if (is_space(text[0])) {
      text.remove_prefix(1);
    } else {
      tokens.push_back(first_token(text));
      text.remove_prefix(tokens.back().text.size());
    }
  }
  return tokens;
}

std::vector<Token> scan_code(std::string_view text) {
  std::vector<Token> tokens = scan(text);
  std::erase_if(tokens, [](const Token& token) {
    return token.kind == Kind::Comment || token.kind == Kind::Directive;
  });
  return tokens;
}

Words words_in(std::string_view text) {
  Words words;
  for (const Token& token : scan(text)) {
    if (token.kind == Kind::Word) words.emplace(token.text);
  }
  return words;
}

Words outer_words_in(std::string_view text) {
  Words words;
  int depth = 0;
  std::string_view previous;
  for (const Token& token : scan_code(text)) {
    const bool follows_signature = previous == ")" || previous == "const" || previous == "noexcept";
    if (token.text == "(" || (token.text == "{" && (depth > 0 || follows_signature))) {
      ++depth;
    } else if (token.text == ")" || token.text == "}") {
      depth = std::max(depth - 1, 0);
    } else if (token.kind == Kind::Word && depth == 0) {
      words.emplace(token.text);
    }
    previous = token.text;
  }
  return words;
}

}  // namespace lw::backends
