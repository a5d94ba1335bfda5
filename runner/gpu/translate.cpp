#include "runner/gpu/translate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <vector>

namespace lw::runner::gpu {
namespace {

bool is_in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::size_t literal_end(std::string_view text, std::size_t at) {
  if (text[at] == '"' && at > 0 && text[at - 1] == 'R') {
    const std::string close =
        fmt::format("){}\"", text.substr(at + 1, text.find('(', at) - at - 1));
    return std::min(text.find(close, at), text.size() - close.size()) + close.size();
  }
  std::size_t end = at + 1;
  while (end < text.size() && text[end] != text[at] && text[end] != '\n')
    end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

/// Words, literals and single signs. Directives are skipped like space.
std::vector<std::string_view> tokens_of(std::string_view text) {
  std::vector<std::string_view> tokens;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    const char first = text[at];
    end = at + 1;
    if (first == '#') end = std::min(text.find('\n', at), text.size());
    if (first == '#' || std::isspace(static_cast<unsigned char>(first)) != 0) continue;
    if (first == '"' || first == '\'') end = literal_end(text, at);
    const bool is_number = std::isdigit(static_cast<unsigned char>(first)) != 0;
    while (is_in_word(first) && end < text.size() &&
           (is_in_word(text[end]) || (is_number && text[end] == '\'')))
      ++end;
    tokens.push_back(text.substr(at, end - at));
  }
  return tokens;
}

class Translator {
 public:
  explicit Translator(std::string_view text) : text_(text), tokens_(tokens_of(text)) {}

  std::string translate() {
    std::size_t device_end = 0;
    for (std::size_t t = 0; t < tokens_.size(); ++t) {
      const std::string_view token = tokens_[t];
      if (token == "__global__" || token == "__device__") {
        // With its helpers inlined, each access of a kernel has a line in the kernel itself.
        edits_[t] = token == "__global__" ? "__attribute__((flatten))" : "";
        const std::size_t body = find(t, "{;");
        device_end = std::max(device_end, at(body) == "{" ? partner(body) : body);
      } else if (token == "__launch_bounds__" && at(t + 1) == "(") {
        translate_bounds(t);
      } else if (token == "__shared__") {
        translate_shared(t);
      } else if (t < device_end && (token == "asm" || token == "__asm__" || token == "__asm")) {
        translate_assembly(t);
      } else if (is_triple(t, "<<<") && at(t - 1) != "operator") {
        translate_launch(t);
      }
    }
    std::string out;
    std::size_t copied = 0;
    for (const auto& [t, replacement] : edits_) {
      if (t >= tokens_.size()) break;
      const auto start = static_cast<std::size_t>(tokens_[t].data() - text_.data());
      out.append(text_.substr(copied, start - copied)).append(replacement);
      copied = start + tokens_[t].size();
    }
    return out.append(text_.substr(copied));
  }

 private:
  std::string_view at(std::size_t t) const { return t < tokens_.size() ? tokens_[t] : ""; }

  bool is_triple(std::size_t t, std::string_view signs) const {
    return t + 2 < tokens_.size() &&
           text_.substr(static_cast<std::size_t>(tokens_[t].data() - text_.data()))
               .starts_with(signs);
  }

  bool is_one_of(std::size_t t, std::string_view signs) const {
    return at(t).size() == 1 && signs.find(at(t)) != std::string_view::npos;
  }

  /// The bracket that closes the one at `t`.
  std::size_t partner(std::size_t t) const {
    for (int depth = 0; t < tokens_.size(); ++t) {
      if (is_one_of(t, "([{")) ++depth;
      if (is_one_of(t, ")]}") && --depth == 0) break;
    }
    return t;
  }

  /// The first of the signs from `t` on that is in no further brackets.
  std::size_t find(std::size_t t, std::string_view signs) const {
    while (t < tokens_.size() && !is_one_of(t, signs))
      t = (is_one_of(t, "([{") ? partner(t) : t) + 1;
    return t;
  }

  void erase(std::size_t first, std::size_t last) {
    for (std::size_t t = first; t <= last; ++t) edits_[t] = "";
  }

  void translate_bounds(std::size_t t) {
    const std::size_t close = partner(t + 1);
    std::string arguments;
    for (std::size_t a = t + 1; a <= close; ++a) {
      const bool is_joined = a < tokens_.size() && at(a - 1).end() == at(a).begin();
      arguments.append(is_joined ? "" : " ").append(at(a));
    }
    erase(t, close);
    if (const std::size_t body = find(close + 1, "{;"); at(body) == "{")
      edits_[body] = fmt::format("{{ ::lw::emulator::require_launch_bounds{};", arguments);
  }

  /// The declaration becomes that of a type, and the name a reference into the block's memory.
  void translate_shared(std::size_t t) {
    std::size_t first = t;
    while (first > 0 && !is_one_of(first - 1, ";{}")) --first;
    const std::size_t end = find(t, ";");
    const std::size_t name = find(t, "[;") - 1;
    bool is_dynamic = false;
    for (std::size_t s = first; s < name; ++s) {
      is_dynamic = is_dynamic || at(s) == "extern";
      if (at(s) == "extern" || at(s) == "static" || s == t) edits_[s] = "";
    }
    const std::string type = fmt::format("lw_shared_type{}", t);
    edits_.try_emplace(first, at(first))
        .first->second.insert(0, fmt::format("struct {} {{ ", type));
    if (is_dynamic) edits_[name + 1] = "[1";
    edits_[end] = is_dynamic ? fmt::format(
                                   "; }}; auto* const {1} = "
                                   "(decltype(+(({0}*)0)->{1}))::lw::emulator::dynamic_shared();",
                                   type, at(name))
                             : fmt::format(
                                   "; }}; auto& {1} = (({0}*)::lw::emulator::static_shared({2}, "
                                   "sizeof({0}), alignof({0})))->{1};",
                                   type, at(name), t);
  }

  void translate_assembly(std::size_t t) {
    std::size_t open = t + 1;
    if (at(open).find("volatile") != std::string_view::npos) ++open;
    if (at(open) != "(") return;
    const std::size_t close = partner(open);
    if (at(open + 1) == "\"\"" && is_one_of(open + 2, ":)")) return erase(t, close);
    std::string constraints;
    int colons = 0;
    for (std::size_t s = find(open + 1, ":)"); s < close; ++s) {
      if (at(s) == ":") ++colons;
      if (colons > 2 || !at(s).starts_with('"')) {
        edits_[s] = "";
        continue;
      }
      std::string letters;
      for (; at(s).starts_with('"'); ++s) {
        letters += at(s).substr(1, at(s).size() - 2);
        edits_[s] = "";
      }
      if (letters.empty()) return;
      constraints += {colons == 1 ? letters.front() : ' ', letters.back()};
      edits_[s - 1] = colons == 1 ? ", &" : ", ::lw::emulator::bits_of";
      s = partner(s);
    }
    erase(t, open);
    edits_[open] = fmt::format("::lw::emulator::run_ptx(\"{}|\" ", constraints);
  }

  void translate_launch(std::size_t t) {
    std::size_t close = find(t, ">;");
    while (at(close) == ">" && !(is_triple(close, ">>>") && at(close + 3) == "("))
      close = find(close + 1, ">;");
    if (at(close) != ">") return;
    erase(close, close + 2);
    edits_[t + 2] = " ::lw::emulator::Configuration(";
    edits_[close] = ")";
  }

  std::string_view text_;
  std::vector<std::string_view> tokens_;
  std::map<std::size_t, std::string> edits_;  ///< By token.
};

}  // namespace

std::string translate(std::string_view preprocessed) {
  return Translator(preprocessed).translate();
}

}  // namespace lw::runner::gpu
