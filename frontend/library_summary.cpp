#include "frontend/library_summary.h"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

#include "support/files.h"

namespace lw::frontend {
namespace {

std::vector<llvm::StringRef> tokens_of(const std::string& text) {
  clang::LangOptions language;
  language.LineComment = true;
  language.CPlusPlus11 = true;
  language.RawStringLiterals = true;
  clang::Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
  std::vector<llvm::StringRef> tokens;
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    tokens.emplace_back(lexer.getBufferLocation() - token.getLength(), token.getLength());
  }
  return tokens;
}

/// The literals that follow each `.field =` in the declaration of the target.
std::map<std::string, std::string> target_fields(const std::string& text) {
  const std::vector<llvm::StringRef> tokens = tokens_of(text);
  std::map<std::string, std::string> fields;
  auto at = std::ranges::find(tokens, "target");
  for (; tokens.end() - at > 3 && *at != ";"; ++at) {
    if (at[0] != "." || at[2] != "=") continue;
    std::string& value = fields[at[1].str()];
    for (auto part = at + 3; part != tokens.end(); ++part) {
      if (part->front() != '"' && !llvm::isDigit(part->front())) break;
      value += part->front() == '"' ? part->drop_front().drop_back() : *part;
    }
  }
  std::erase(fields["includes"], '\\');
  return fields;
}

int number(const std::string& digits) {
  int value = 0;
  return llvm::to_integer(digits, value) ? value : 0;
}

}  // namespace

LibrarySummary summarize_library(const std::string& folder) {
  auto fields = target_fields(read_file(folder + "/library.h")->text);
  LibrarySummary summary{.architecture = fields["architecture"],
                         .features = words(fields["features"]),
                         .extras = words(fields["extras"]),
                         .preference = number(fields["preference"]),
                         .includes = words(fields["includes"])};
  for (const std::string& length : words(fields["lengths"])) {
    if (number(length) > 0) summary.lengths.push_back(number(length));
  }
  return summary;
}

std::vector<std::string> words(const std::string& list) {
  llvm::SmallVector<llvm::StringRef> parts;
  llvm::SplitString(list, parts);
  return {parts.begin(), parts.end()};
}

}  // namespace lw::frontend
