#include "frontend/macro_facts.h"

#include <llvm/ADT/StringExtras.h>

namespace lw::frontend {
namespace {

namespace tok = clang::tok;
using Tokens = std::vector<clang::Token>;

constexpr std::size_t kMostTokens = 64;
constexpr int kDeepestMacros = 16;

const clang::MacroInfo* definition_at(const Parsed& parsed, const clang::IdentifierInfo* name,
                                      clang::SourceLocation place) {
  // The look-up changes nothing, though it is not declared const.
  return const_cast<clang::Preprocessor&>(parsed.preprocessor())
      .getMacroDefinitionAtLoc(name, place)
      .getMacroInfo();
}

/// Adds the macro's tokens, with other macros expanded. False if that takes more than substitution.
bool expand(const Parsed& parsed, const clang::MacroInfo& macro, clang::SourceLocation place,
            int depth, Tokens& tokens) {
  if (macro.isFunctionLike() || macro.isBuiltinMacro() || depth > kDeepestMacros) return false;
  return llvm::all_of(macro.tokens(), [&](const clang::Token& token) {
    const clang::IdentifierInfo* name = token.getIdentifierInfo();
    if (const clang::MacroInfo* inner = name ? definition_at(parsed, name, place) : nullptr)
      return expand(parsed, *inner, place, depth + 1, tokens);
    tokens.push_back(token);
    return tokens.size() <= kMostTokens;
  });
}

bool names_number_type(const Parsed& parsed, const clang::Token& token) {
  if (token.isOneOf(tok::kw_float, tok::kw_double, tok::kw_int, tok::kw_long, tok::kw_short,
                    tok::kw_char, tok::kw_signed, tok::kw_unsigned, tok::kw_bool, tok::kw__Bool,
                    tok::kw__Float16, tok::kw_half, tok::kw___bf16)) {
    return true;
  }
  return token.is(tok::identifier) &&
         llvm::any_of(parsed.ast().getTranslationUnitDecl()->lookup(token.getIdentifierInfo()),
                      [](const clang::NamedDecl* found) {
                        const auto* alias = dyn_cast<clang::TypeDecl>(found->getUnderlyingDecl());
                        return alias != nullptr && isa<clang::TypedefNameDecl>(alias) &&
                               alias->getASTContext().getTypeDeclType(alias)->isArithmeticType();
                      });
}

bool is_literal(const clang::Token& token) {
  return token.isOneOf(tok::numeric_constant, tok::char_constant, tok::kw_true, tok::kw_false);
}

bool is_prefix(const clang::Token& token) {
  return token.isOneOf(tok::plus, tok::minus, tok::tilde, tok::exclaim, tok::l_paren,
                       tok::kw_sizeof);
}

bool is_infix(const clang::Token& token) {
  return token.isOneOf(tok::star, tok::slash, tok::percent, tok::amp, tok::pipe, tok::caret,
                       tok::lessless, tok::greatergreater, tok::less, tok::greater, tok::lessequal,
                       tok::greaterequal, tok::equalequal, tok::exclaimequal, tok::ampamp,
                       tok::pipepipe, tok::question, tok::colon);
}

bool is_arithmetic(const Parsed& parsed, const Tokens& tokens) {
  const auto count = [&](tok::TokenKind kind) {
    return llvm::count_if(tokens, [&](const clang::Token& token) { return token.is(kind); });
  };
  const auto fits = [&](const clang::Token& token) {
    return is_literal(token) || is_prefix(token) || is_infix(token) || token.is(tok::r_paren) ||
           names_number_type(parsed, token);
  };
  return llvm::all_of(tokens, fits) && count(tok::l_paren) == count(tok::r_paren) &&
         (llvm::any_of(tokens, is_literal) || count(tok::kw_sizeof) > 0) &&
         (is_literal(tokens.front()) || is_prefix(tokens.front())) &&
         (is_literal(tokens.back()) || tokens.back().is(tok::r_paren));
}

std::string spelled(const Parsed& parsed, const Tokens& tokens) {
  std::string text;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (i > 0 && tokens[i - 1].isNot(tok::l_paren) && tokens[i].isNot(tok::r_paren)) text += ' ';
    text += parsed.preprocessor().getSpelling(tokens[i]);
  }
  return text;
}

bool is_floating(llvm::StringRef text) {
  if (text.contains('.')) return true;
  for (std::size_t i = 1; i < text.size() && !text.contains_insensitive("0x"); ++i) {
    if (llvm::isDigit(text[i - 1]) && llvm::toLower(text[i]) == 'e') return true;
  }
  return false;
}

/// The system's floating-point constants and the limits of types of a fixed width never change.
bool may_vary(const Parsed& parsed, const Expansion& expansion, llvm::StringRef text) {
  if (!parsed.sources().isInSystemHeader(expansion.macro->getDefinitionLoc()) ||
      parsed.sources().isWrittenInCommandLineFile(expansion.macro->getDefinitionLoc())) {
    return true;
  }
  const llvm::StringRef name = expansion.name->getName();
  return !is_floating(text) && llvm::isUpper(name.front()) &&
         llvm::none_of(std::array{"INT", "UINT", "SHRT", "USHRT", "SCHAR", "UCHAR", "SIZE_",
                                  "PTRDIFF_", "LLONG", "ULLONG", "FLT_", "DBL_", "CHAR_BIT"},
                       [&](const char* prefix) { return name.starts_with(prefix); });
}

}  // namespace

ir::StaticFact same_type(const Parsed& parsed, const std::string& name, const std::string& type) {
  if (parsed.ast().getLangOpts().CPlusPlus)
    return {.condition = fmt::format("std::is_same<{}, {}>::value", name, type),
            .needs_type_traits = true};
  return {fmt::format("_Generic(({}*)0, {}* : 1, default : 0)", name, type)};
}

bool is_in_force(const Parsed& parsed, const Expansion& expansion, clang::SourceLocation place) {
  return definition_at(parsed, expansion.name, place) == expansion.macro;
}

std::optional<ir::StaticFact> macro_fact(const Parsed& parsed, const Expansion& expansion) {
  Tokens tokens;
  if (!expand(parsed, *expansion.macro, expansion.place, 0, tokens) || tokens.empty()) return {};
  const std::string name = expansion.name->getName().str();
  const std::string text = spelled(parsed, tokens);
  if (!may_vary(parsed, expansion, text)) return {};
  if (llvm::all_of(tokens,
                   [&](const clang::Token& each) { return names_number_type(parsed, each); }))
    return same_type(parsed, name, text);
  if (!is_arithmetic(parsed, tokens)) return {};
  // Another definition may lack parentheses, too.
  std::string condition =
      fmt::format("({}) == {}", name, tokens.size() > 1 ? "(" + text + ")" : text);
  if (is_floating(text)) condition += fmt::format(" && sizeof({}) == sizeof({})", name, text);
  return ir::StaticFact{condition};
}

}  // namespace lw::frontend
