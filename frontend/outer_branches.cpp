#include "frontend/outer_branches.h"

#include <algorithm>
#include <set>

#include "frontend/changes.h"
#include "frontend/loop_syntax.h"
#include "frontend/row_sizes.h"
#include "frontend/syntax.h"

namespace lw::frontend {
namespace {

using Names = std::set<std::string, std::less<>>;

/// The name of the directive that starts at `at`, or nothing.
std::string_view directive_at(std::span<const Token> tokens, std::size_t at) {
  if (!tokens[at].starts_directive) return {};
  const std::span<const Token> rest = tokens.subspan(at + 1);
  const auto name = std::ranges::find_if_not(rest, &Token::is_comment);
  return name != rest.end() && name->in_directive ? name->text : "";
}

/// The outermost groups that lie wholly before or after the region.
std::vector<Room> groups_beside(std::span<const Token> tokens, Room region) {
  std::vector<Room> groups;
  std::vector<std::size_t> open;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view name = directive_at(tokens, at);
    if (name.starts_with("if")) open.push_back(tokens[at].begin);
    if (name != "endif" || open.empty()) continue;
    const Room group{open.back(), tokens[at].end};
    open.pop_back();
    if (group.end > region.begin && group.begin < region.end) continue;
    std::erase_if(groups, [&](const Room& inner) { return inner.begin > group.begin; });
    groups.push_back(group);
  }
  return groups;
}

/// The variables and constants that it names, and those that its locals were made from.
Names names_behind(const clang::Stmt* root) {
  Names names;
  std::set<const clang::Decl*> seen;
  llvm::SmallVector<const clang::Stmt*> waiting = {root};
  while (!waiting.empty()) {
    for_each_node(waiting.pop_back_val(), [&](const clang::Stmt* node, int /*depth*/) {
      llvm::append_range(waiting, row_sizes(node));
      const auto* name = dyn_cast<clang::DeclRefExpr>(node);
      if (name == nullptr || !isa<clang::VarDecl, clang::EnumConstantDecl>(name->getDecl()) ||
          !seen.insert(name->getDecl()).second) {
        return;
      }
      names.insert(name->getDecl()->getNameAsString());
      const clang::VarDecl* variable = named_variable(name);
      if (variable != nullptr && variable->isLocalVarDecl() && variable->hasInit())
        waiting.push_back(variable->getInit());
    });
  }
  return names;
}

/// Code that begins from here on never runs before the region.
std::size_t end_of_earlier_code(const FunctionText& text, Room region) {
  std::size_t end = region.end;
  for_each_node(text.function.getBody(), [&](const clang::Stmt* node, int /*depth*/) {
    if (isa<clang::LabelStmt>(node) && llvm::cast<clang::LabelStmt>(node)->getDecl()->isUsed() &&
        text.parsed.where(node).begin <= region.begin) {
      end = text.body.end;
    }
    if (!is_loop(node) && !isa<clang::LambdaExpr>(node)) return;
    const SourceRange around = text.parsed.where(node);
    if (around.begin < region.begin && around.end > region.begin)
      end = std::max(end, is_loop(node) ? around.end : text.body.end);
  });
  return end;
}

bool concerns(std::span<const Token> group, const Names& names) {
  return llvm::any_of(group, [&](const Token& token) {
    return !token.in_directive &&
           (names.contains(token.text) || token.text == "typedef" || token.text == "using");
  });
}

bool assigns(std::span<const Token> group, const Names& names) {
  return std::ranges::adjacent_find(group, [&](const Token& name, const Token& next) {
           return names.contains(name.text) && next.kind == clang::tok::equal;
         }) != group.end();
}

void check_macros_last(const FunctionText& text, Room group, Room region) {
  const std::span<const Token> words = between(text.tokens, group.begin, group.end);
  const std::span<const Token> way = between(text.tokens, std::min(group.begin, region.begin),
                                             std::max(group.begin, region.begin));
  for (std::size_t at = 0; at + 2 < way.size(); ++at) {
    const std::string_view name = directive_at(way, at);
    const auto is_tested = [&](const Token& word) {
      return word.in_directive && word.text == way[at + 2].text;
    };
    if (name == "include" ||
        ((name == "define" || name == "undef") && llvm::any_of(words, is_tested))) {
      text.parsed.refuse(SourceRange{text.body.file, way[at].begin, way[at + 2].end},
                         "across this preprocessor directive");
    }
  }
}

}  // namespace

std::vector<std::string> outer_branches(const FunctionText& text, Room region,
                                        const clang::CompoundStmt& body) {
  std::vector<std::string> conditions;
  const std::vector<Room> groups = groups_beside(text.tokens, region);
  if (groups.empty()) return conditions;
  const Names used = names_behind(&body);
  Names changed;
  for (const Variable variable : changed_variables({&body}))
    changed.insert(variable->getNameAsString());
  const std::size_t earlier = end_of_earlier_code(text, region);
  for (const Room& group : groups) {
    const bool holds_a_fact = llvm::any_of(body.body(), [&](const clang::Stmt* statement) {
      const std::size_t begin = text.parsed.where(statement).begin;
      return group.begin < begin && begin < group.end;
    });
    const bool matters =
        group.begin < earlier
            ? concerns(between(text.tokens, group.begin, group.end), used)
            : assigns(between(text.compiled_tokens, group.begin, group.end), changed);
    if (!matters && !holds_a_fact) continue;
    check_macros_last(text, group, region);
    llvm::append_range(conditions, text.directives.branches(group.begin, group.end));
  }
  return conditions;
}

}  // namespace lw::frontend
