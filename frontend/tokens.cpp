#include "frontend/tokens.h"

#include <algorithm>

namespace lw::frontend {
namespace {

/// The innermost statement that ends where this one does.
const clang::Stmt* last_part(const clang::Stmt* statement) {
  if (const auto* loop = dyn_cast<clang::ForStmt>(statement)) return last_part(loop->getBody());
  if (const auto* label = dyn_cast<clang::LabelStmt>(statement)) {
    return last_part(label->getSubStmt());
  }
  if (const auto* branch = dyn_cast<clang::IfStmt>(statement)) {
    return last_part(branch->getElse() != nullptr ? branch->getElse() : branch->getThen());
  }
  return statement;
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
  const auto refuse = [&] {
    parsed.refuse(statement, "a statement that begins or ends inside a macro",
                  "write the statement out, or let the macro stand for an expression");
  };
  const clang::SourceManager& sources = parsed.sources();
  const clang::LangOptions& language = parsed.ast().getLangOpts();
  const clang::SourceLocation first = statement->getBeginLoc();
  const clang::SourceLocation last = statement->getEndLoc();
  if (first.isMacroID() && !clang::Lexer::isAtStartOfMacroExpansion(first, sources, language)) {
    refuse();
  }
  if (last.isMacroID() && !clang::Lexer::isAtEndOfMacroExpansion(last, sources, language)) refuse();

  SourceRange range = parsed.where(statement);
  if (isa<clang::Expr, clang::ReturnStmt>(last_part(statement))) {
    const std::span<const Token> rest = between(tokens, range.end, std::string::npos);
    const auto next = std::ranges::find_if_not(rest, &Token::is_comment);
    if (next == rest.end() || next->kind != clang::tok::semi) refuse();
    range.end = next->end;
  }
  return range;
}

}  // namespace lw::frontend
