#include "frontend/vectors/machine_macros.h"

#include <clang/Basic/CharInfo.h>

#include <array>

namespace lw::frontend {
namespace {

constexpr int kDeepestMacros = 4;

/// How the names begin that compilers define for an architecture or its features.
constexpr std::array kPrefixes = {
    "__aarch64", "__ALTIVEC", "__amd64", "__arm",   "__ARM", "__AVX",    "__BMI",   "__F16C",
    "__FMA",     "__i386",    "__loong", "__mips",  "__MMX", "__POPCNT", "__POWER", "__powerpc",
    "__riscv",   "__s390",    "__SSE",   "__SSSE3", "__VSX", "__VX",     "__wasm",  "__x86_64",
    "__XOP",     "_M_AMD64",  "_M_ARM",  "_M_IX86", "_M_X64"};

const clang::MacroInfo* definition_at(const Parsed& parsed, llvm::StringRef name,
                                      clang::SourceLocation place) {
  // The look-up changes nothing, though it is not declared const.
  auto& preprocessor = const_cast<clang::Preprocessor&>(parsed.preprocessor());
  return preprocessor.getMacroDefinitionAtLoc(preprocessor.getIdentifierInfo(name), place)
      .getMacroInfo();
}

/// The names that the innermost group around `place` has tested, in its branches up to there.
std::vector<llvm::StringRef> tested_around(const Parsed& parsed, clang::SourceLocation place) {
  const clang::SourceManager& sources = parsed.sources();
  const auto [file, offset] = sources.getDecomposedLoc(place);
  clang::Lexer lexer(file, sources.getBufferOrFake(file), sources, parsed.ast().getLangOpts());
  std::vector<std::vector<llvm::StringRef>> open(1);
  bool follows_hash = false;
  bool is_in_test = false;
  for (clang::Token token; !lexer.LexFromRawLexer(token);) {
    if (sources.getFileOffset(token.getLocation()) >= offset) break;
    const llvm::StringRef word =
        token.is(clang::tok::raw_identifier) ? token.getRawIdentifier() : "";
    is_in_test = is_in_test && !token.isAtStartOfLine();
    if (is_in_test && !word.empty() && word != "defined") open.back().push_back(word);
    if (follows_hash) {
      if (word.starts_with("if")) open.emplace_back();
      if (word == "endif" && open.size() > 1) open.pop_back();
      is_in_test = word.starts_with("if") || word.starts_with("elif");
    }
    follows_hash = token.is(clang::tok::hash) && token.isAtStartOfLine();
  }
  return open.back();
}

bool is_chosen(const Parsed& parsed, const clang::MacroInfo& macro, int depth);

bool tells_the_machine(const Parsed& parsed, llvm::StringRef name, clang::SourceLocation place,
                       int depth) {
  if (llvm::any_of(kPrefixes, [&](const char* prefix) { return name.starts_with(prefix); }))
    return true;
  const clang::MacroInfo* macro = definition_at(parsed, name, place);
  return macro != nullptr && depth < kDeepestMacros && is_chosen(parsed, *macro, depth + 1);
}

bool is_chosen(const Parsed& parsed, const clang::MacroInfo& macro, int depth) {
  const clang::SourceLocation place = macro.getDefinitionLoc();
  if (place.isInvalid()) return false;
  const std::vector<llvm::StringRef> names = tested_around(parsed, place);
  return !names.empty() && llvm::all_of(names, [&](llvm::StringRef name) {
    return tells_the_machine(parsed, name, place, depth);
  });
}

/// Empty unless it is a plain number.
std::string value_of(const Parsed& parsed, const clang::MacroInfo* macro) {
  if (macro == nullptr) return "0";
  const bool is_number = !macro->isFunctionLike() && macro->getNumTokens() == 1 &&
                         macro->tokens()[0].is(clang::tok::numeric_constant);
  return is_number ? parsed.preprocessor().getSpelling(macro->tokens()[0]) : "";
}

llvm::StringRef take_word(llvm::StringRef& text) {
  const llvm::StringRef word =
      text.take_while([](char c) { return clang::isAsciiIdentifierContinue(c); });
  text = text.drop_front(word.size());
  return word;
}

}  // namespace

bool is_chosen_by_the_machine(const Parsed& parsed, const clang::MacroInfo& macro) {
  return is_chosen(parsed, macro, 0);
}

std::string without_the_machine(const Parsed& parsed, const std::string& condition,
                                clang::SourceLocation place) {
  std::string result;
  bool tests_more = false;
  for (llvm::StringRef rest = condition; !rest.empty();) {
    const llvm::StringRef start = rest;
    llvm::StringRef name = take_word(rest);
    const bool is_test = name == "defined";
    if (is_test) {
      rest = rest.ltrim();
      const bool has_parentheses = rest.consume_front("(");
      name = take_word(rest = rest.ltrim());
      if (has_parentheses) rest = rest.ltrim().substr(1);
    } else if (name.empty()) {
      rest = rest.drop_front();
    }
    std::string value;
    if (!name.empty() && !clang::isDigit(name[0])) {
      const clang::MacroInfo* macro = definition_at(parsed, name, place);
      if (tells_the_machine(parsed, name, place, 0))
        value = is_test ? std::to_string(macro != nullptr ? 1 : 0) : value_of(parsed, macro);
      tests_more = tests_more || value.empty();
    }
    result += value.empty() ? start.drop_back(rest.size()).str() : value;
  }
  return tests_more ? result : "";
}

}  // namespace lw::frontend
