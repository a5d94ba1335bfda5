#include "frontend/tokens.h"

#include <algorithm>

namespace lw::frontend {
namespace {

/// The innermost statement that ends where this one does.
const clang::Stmt* last_part(const clang::Stmt* statement) {
  while (!isa<clang::Expr, clang::CompoundStmt, clang::DeclStmt, clang::ReturnStmt, clang::DoStmt,
              clang::AsmStmt, clang::IndirectGotoStmt, clang::CoreturnStmt>(statement)) {
    const clang::Stmt* last = nullptr;
    for (const clang::Stmt* child : statement->children()) last = child != nullptr ? child : last;
    if (const auto* captured = dyn_cast<clang::CapturedStmt>(statement))
      last = captured->getCapturedStmt();
    // A template's instance has nothing for a branch that it discards.
    if (last == nullptr || last->getEndLoc().isInvalid()) break;
    statement = last;
  }
  return statement;
}

bool is_ended_by_semicolon(const clang::Stmt* last) {
  return isa<clang::Expr, clang::ReturnStmt, clang::DoStmt, clang::BreakStmt, clang::ContinueStmt,
             clang::GotoStmt, clang::IndirectGotoStmt, clang::AsmStmt, clang::CoreturnStmt>(last);
}

/// Null unless it is the next token of code.
const Token* semicolon_at(std::span<const Token> tokens, std::size_t offset) {
  const std::span<const Token> rest = between(tokens, offset, std::string::npos);
  const auto next = std::ranges::find_if_not(rest, &Token::is_comment);
  return next != rest.end() && next->kind == clang::tok::semi ? &*next : nullptr;
}

/// Whether a macro that makes the token at `location` makes a semicolon right after it.
bool has_semicolon_in_macro(const Parsed& parsed, clang::SourceLocation location) {
  const clang::SourceManager& sources = parsed.sources();
  for (; location.isMacroID(); location = sources.getImmediateExpansionRange(location).getEnd()) {
    const clang::SourceLocation spelled = sources.getSpellingLoc(location);
    const std::optional<clang::Token> next =
        clang::Lexer::findNextToken(spelled, sources, parsed.ast().getLangOpts());
    if (next && next->is(clang::tok::semi) &&
        sources.getSpellingLineNumber(next->getLocation()) ==
            sources.getSpellingLineNumber(spelled)) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::vector<Token> tokenize(const Parsed& parsed) {
  const clang::SourceManager& sources = parsed.sources();
  const clang::FileID file = sources.getMainFileID();
  clang::Lexer lexer(file, sources.getBufferOrFake(file), sources, parsed.ast().getLangOpts());
  lexer.SetCommentRetentionState(true);

  std::vector<Token> tokens;
  bool line_has_code = false;
  bool in_directive = false;
  while (true) {
    clang::Token raw;
    lexer.LexFromRawLexer(raw);
    if (raw.is(clang::tok::eof)) return tokens;
    if (raw.isAtStartOfLine()) line_has_code = in_directive = false;
    const bool starts_directive = raw.is(clang::tok::hash) && !line_has_code;
    in_directive = in_directive || starts_directive;
    line_has_code = line_has_code || raw.isNot(clang::tok::comment);
    const std::size_t begin = sources.getFileOffset(raw.getLocation());
    tokens.push_back({.kind = raw.getKind(),
                      .begin = begin,
                      .end = begin + raw.getLength(),
                      .text = std::string_view(parsed.file()->text).substr(begin, raw.getLength()),
                      .starts_line = raw.isAtStartOfLine(),
                      .starts_directive = starts_directive,
                      .in_directive = in_directive});
  }
}

std::span<const Token> between(std::span<const Token> tokens, std::size_t begin, std::size_t end) {
  const auto first = std::ranges::lower_bound(tokens, begin, {}, &Token::begin);
  return {first, std::ranges::lower_bound(first, tokens.end(), end, {}, &Token::begin)};
}

SourceRange statement_range(const Parsed& parsed, std::span<const Token> tokens,
                            const clang::Stmt* statement) {
  const clang::Stmt* last = last_part(statement);
  SourceRange range = parsed.where({statement->getBeginLoc(), last->getEndLoc()});
  if (!is_ended_by_semicolon(last)) return range;
  if (const Token* semicolon = semicolon_at(tokens, range.end)) range.end = semicolon->end;
  return range;
}

bool holds_its_semicolon(const Parsed& parsed, std::span<const Token> tokens,
                         const clang::Stmt* statement) {
  const clang::Stmt* last = last_part(statement);
  return !is_ended_by_semicolon(last) ||
         semicolon_at(tokens, parsed.where(last->getEndLoc()).end) != nullptr ||
         has_semicolon_in_macro(parsed, last->getEndLoc());
}

}  // namespace lw::frontend
