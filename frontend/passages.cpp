#include "frontend/passages.h"

#include "frontend/loop_syntax.h"

namespace lw::frontend {
namespace {

constexpr std::string_view kRegionMarker = "// loopwright: begin";

}  // namespace

FunctionText::FunctionText(const Parsed& file, std::span<const Token> file_tokens,
                           const clang::FunctionDecl& definition)
    : parsed(file),
      function(definition),
      body(file.where(definition.getBody())),
      tokens(body.file == file.file() ? between(file_tokens, body.begin, body.end)
                                      : std::span<const Token>()),
      directives(file, tokens) {
  for (const Token& token : tokens) {
    if (!directives.is_skipped(token.begin)) compiled_tokens.push_back(token);
    if (token.is_comment() && token.text.starts_with(kRegionMarker)) {
      throw Failure({.problem = Problem::BadInput,
                     .message = "this function holds code that Loopwright generated",
                     .where = {body.file, token.begin, token.end},
                     .help = "schedule the original file, not the output"});
    }
  }
}

std::vector<Passage> FunctionText::passages(llvm::ArrayRef<const clang::Stmt*> statements,
                                            Room room) const {
  std::vector<Passage> found;
  for (const clang::Stmt* statement : statements) {
    SourceRange where = statement_range(parsed, tokens, statement);
    const bool is_here = where.file == parsed.file();
    if (!is_here) where = {parsed.file(), room.begin, room.begin};
    if (found.empty() || (is_here && found.back().where.end <= where.begin)) {
      const std::size_t gap = found.empty() ? room.begin : found.back().where.end;
      // Clang takes the pragmas that it knows for the start of their statement.
      const clang::Stmt* bare = isa<clang::LabelStmt>(statement) ? statement : unwrapped(statement);
      const std::size_t start = is_here ? parsed.where(bare->getBeginLoc()).begin : where.begin;
      Lead lead = directives.lead(std::min(gap, where.begin), std::max(start, where.begin));
      lead.begin = std::min(lead.begin, where.begin);
      if (!found.empty()) found.back().room.end = lead.begin;
      found.push_back({.where = {where.file, lead.begin, where.end},
                       .room = {gap, room.end},
                       .lead = lead,
                       .is_separable = gap <= where.begin});
    }
    Passage& passage = found.back();
    passage.statements.push_back(statement);
    passage.where.end = std::max(passage.where.end, where.end);
    passage.is_separable = passage.is_separable && is_here && where.end <= room.end &&
                           holds_its_semicolon(parsed, tokens, statement);
  }
  return found;
}

std::vector<Passage> FunctionText::passages(const clang::CompoundStmt& block) const {
  return passages(std::vector<const clang::Stmt*>(block.body_begin(), block.body_end()),
                  {parsed.where(block.getLBracLoc()).end, parsed.where(block.getRBracLoc()).begin});
}

std::vector<std::string> FunctionText::branches(const Passage& passage) const {
  if (!passage.is_separable) {
    parsed.refuse(passage.statements.front(),
                  "a statement that shares a macro or an included file with the code around it",
                  "write the statement out, or let the macro stand for whole statements");
  }
  return directives.branches(passage.where.begin, passage.where.end);
}

}  // namespace lw::frontend
