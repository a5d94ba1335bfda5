#include "runner/words.h"

#include <cctype>

namespace lw::runner {

Words joined(std::initializer_list<Words> parts) {
  Words all;
  for (const Words& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

Words split_command(std::string_view command) {
  Words words;
  bool in_word = false;
  char quote = 0;
  for (const char c : command) {
    if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (c == quote) {
      quote = 0;
    } else {
      words.back() += c;
    }
  }
  return words;
}

std::string replace_all(std::string text, std::string_view old, std::string_view next) {
  for (std::size_t at = text.find(old); at != std::string::npos;
       at = text.find(old, at + next.size())) {
    text.replace(at, old.size(), next);
  }
  return text;
}

}  // namespace lw::runner
