#include "backends/source_statement.h"

#include <algorithm>

#include "backends/tokens.h"
#include "ir/kernel_source.h"

namespace lw::backends {
namespace {

bool is_assignment(std::string_view text) {
  return text.ends_with('=') && text != "==" && text != "!=" && text != "<=" && text != ">=";
}

bool is_step(std::string_view text) { return text == "++" || text == "--"; }

/// Whether the variable at `tokens[at]` is itself assigned or stepped, not what it points to.
bool is_target(const std::vector<Token>& tokens, std::size_t at) {
  const auto text = [&](std::size_t i) { return i < tokens.size() ? tokens[i].text : ""; };
  std::size_t left = at - 1;
  std::size_t right = at + 1;
  while (text(left) == "(" && text(right) == ")") --left, ++right;
  if (text(left) == "." || text(left) == "->" || text(right) == "[") return false;
  return is_step(text(left)) || is_step(text(right)) ||
         (is_assignment(text(right)) && text(left) != "*");
}

bool is_whole_argument(const std::vector<Token>& tokens, std::size_t at) {
  return at > 0 && at + 1 < tokens.size() &&
         (tokens[at - 1].text == "(" || tokens[at - 1].text == ",") &&
         (tokens[at + 1].text == ")" || tokens[at + 1].text == ",");
}

/// Whether `tokens[at]` starts `for (name = ...;` with no other use of the name in that clause.
bool restarts(const std::vector<Token>& tokens, std::size_t at, const std::string& name) {
  if (at + 3 >= tokens.size() || tokens[at].text != "for" || tokens[at + 2].text != name ||
      tokens[at + 3].text != "=") {
    return false;
  }
  for (at += 4; at < tokens.size() && tokens[at].text != ";"; ++at) {
    if (tokens[at].text == name) return false;
  }
  return true;
}

/// Just past the `for` statement that starts at `at`, or past its first part if it has an `else`.
std::size_t end_of_loop(const std::vector<Token>& tokens, std::size_t at) {
  for (int depth = 0; at < tokens.size(); ++at) {
    const std::string_view text = tokens[at].text;
    if (text == "(" || text == "{") ++depth;
    if (text == ")" || text == "}") --depth;
    if (depth == 0 && (text == ";" || text == "}")) break;
  }
  return at + 1;
}

}  // namespace

bool may_modify(const ir::SourceStatement& statement, const std::string& name,
                const ir::KernelSource& source) {
  if (std::ranges::count(statement.mentions, name) == 0) return false;
  if (std::ranges::count(statement.changes, name) > 0) return true;
  const std::vector<Token> tokens = scan_code(statement.where.text());
  const bool is_annotation = statement.ids.empty() && statement.declares.empty();
  const bool has_macro = !is_annotation && std::ranges::any_of(tokens, [&](const Token& token) {
    return token.kind == Token::Kind::Word && std::ranges::count(source.macros, token.text) > 0;
  });
  bool is_visible = false;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].text != name) continue;
    if (is_target(tokens, at) || (has_macro && is_whole_argument(tokens, at))) return true;
    is_visible = true;
  }
  return has_macro && !is_visible;
}

bool may_read_first(const ir::SourceStatement& statement, const std::string& name) {
  const std::vector<Token> tokens = scan_code(statement.where.text());
  bool is_visible = false;
  for (std::size_t at = 0; at < tokens.size();) {
    if (restarts(tokens, at, name)) {
      is_visible = true;
      at = end_of_loop(tokens, at);
    } else if (tokens[at++].text == name) {
      return true;
    }
  }
  return !is_visible;
}

bool any_mentions(std::span<const ir::SourceStatement> statements, const std::string& name) {
  return std::ranges::any_of(statements, [&](const ir::SourceStatement& statement) {
    return std::ranges::count(statement.mentions, name) > 0;
  });
}

}  // namespace lw::backends
