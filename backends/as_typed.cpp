#include "backends/as_typed.h"

#include <algorithm>

#include "backends/outline.h"
#include "backends/tokens.h"
#include "ir/kernel_source.h"
#include "ir/unit.h"

namespace lw::backends {
namespace {

using ir::SourceStatement;

/// Comments and directives are printed by other means, and the fallback has its labels.
bool is_plain_code_with_macro(std::string_view text, const ir::KernelSource& source) {
  const std::vector<Token> tokens = scan(text);
  const auto is_macro = [&](const Token& token) {
    return std::ranges::count(source.macros, token.text) > 0;
  };
  const bool has_label =
      std::ranges::count(tokens, ":", &Token::text) > std::ranges::count(tokens, "?", &Token::text);
  return tokens.size() == scan_code(text).size() && !has_label &&
         std::ranges::any_of(tokens, is_macro);
}

/// New code may fold or rename what the region declares or changes.
bool depends_on_region(const SourceStatement& statement, const Region& region) {
  return std::ranges::any_of(region.statements, [&](const SourceStatement& other) {
    const bool shares_a_macro = &other != &statement && other.where.begin == statement.where.begin;
    return shares_a_macro || std::ranges::any_of(statement.mentions, [&](const std::string& name) {
             return std::ranges::count(other.declares, name) > 0 ||
                    std::ranges::count(other.changes, name) > 0;
           });
  });
}

}  // namespace

std::map<ir::StmtId, std::string> statements_as_typed(const Region& region,
                                                      const ir::KernelSource& source) {
  std::map<ir::StmtId, std::string> texts;
  // Such code is printed in functions of its own, where the names mean nothing.
  if (has_large_tile(region.after) || unit_in(region.after) != nullptr) return texts;
  // The last may return, past the end of the new code.
  for (const SourceStatement& statement : region.statements.first(region.statements.size() - 1)) {
    if (statement.ids.size() != 1 || !statement.declares.empty()) continue;
    const auto old = std::ranges::find(region.before, statement.ids[0], &ir::StmtNode::id);
    if (old != region.before.end() && std::ranges::count(region.after, *old) > 0 &&
        is_plain_code_with_macro(statement.where.text(), source) &&
        !depends_on_region(statement, region)) {
      std::erase(texts[statement.ids[0]] = statement.where.text(), '\r');
    }
  }
  return texts;
}

}  // namespace lw::backends
