#include "frontend/surroundings.h"

#include <algorithm>

#include "frontend/changes.h"
#include "frontend/helpers.h"
#include "frontend/row_sizes.h"
#include "frontend/syntax.h"
#include "ir/kernel_source.h"

namespace lw::frontend {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kTypeQueries[] = {"decltype", "typeof", "__typeof__", "__typeof"};

/// A line of the file before the function; a backslash or a block comment may continue it.
struct Line {
  std::span<const Token> tokens;
  std::string_view directive;  ///< "include", "if" and so on, or empty.
  /// Whether it is compiled whenever the function is: every `#if` around it is around that too.
  bool is_unconditional = true;
  bool between_declarations = false;  ///< Whether it begins there, at file scope.

  std::size_t begin() const { return tokens.front().begin; }
  std::size_t end() const { return tokens.back().end; }
};

std::vector<Line> split_lines(std::span<const Token> tokens) {
  std::vector<Line> lines;
  for (std::size_t first = 0, last = 1; last <= tokens.size(); ++last) {
    if (last < tokens.size() && !tokens[last].starts_line) continue;
    Line line{tokens.subspan(first, last - first)};
    const auto name = std::ranges::find_if(line.tokens, [](const Token& token) {
      return token.in_directive && !token.starts_directive && !token.is_comment();
    });
    if (name != line.tokens.end()) line.directive = name->text;
    lines.push_back(line);
    first = last;
  }
  return lines;
}

void mark_conditional(std::vector<Line>& lines) {
  int closed = 0;             // Whole groups, from #if to #endif, around the line.
  bool other_branch = false;  // In an earlier branch of a group that holds the function.
  for (Line& line : llvm::reverse(lines)) {
    if (line.directive == "endif") {
      ++closed;
    } else if (line.directive.starts_with("el") && closed == 0) {
      other_branch = true;
    } else if (line.directive.starts_with("if")) {
      if (closed == 0) other_branch = false;
      closed = std::max(closed - 1, 0);
    }
    line.is_unconditional = closed == 0 && !other_branch;
  }
}

/// The text and the tree must agree: macros hide from one, and skipped branches from the other.
void mark_file_scope(const Parsed& parsed, std::vector<Line>& lines) {
  int braces = 0;
  bool after_declaration = true;
  for (Line& line : lines) {
    line.between_declarations = braces == 0 && after_declaration;
    for (const Token& token : line.tokens) {
      if (token.in_directive || token.is_comment()) continue;
      if (token.kind == clang::tok::l_brace) ++braces;
      if (token.kind == clang::tok::r_brace) --braces;
      after_declaration = token.kind == clang::tok::semi || token.kind == clang::tok::r_brace;
    }
  }
  const clang::SourceManager& sources = parsed.sources();
  for (const clang::Decl* declaration : parsed.ast().getTranslationUnitDecl()->decls()) {
    if (declaration->isImplicit() ||
        !sources.isWrittenInMainFile(sources.getExpansionLoc(declaration->getBeginLoc()))) {
      continue;
    }
    const SourceRange range = parsed.where(declaration->getSourceRange());
    auto line = std::ranges::upper_bound(lines, range.begin, {}, &Line::begin);
    for (; line != lines.end() && line->begin() < range.end; ++line) {
      line->between_declarations = false;
    }
  }
}

std::size_t line_start(std::string_view text, std::size_t offset) {
  const std::size_t newline = text.substr(0, offset).find_last_of("\r\n");
  if (newline != std::string_view::npos) return newline + 1;
  return text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
}

/// Whether `line` is a comment or a pragma about what comes just below it.
bool belongs_to_next(std::string_view text, const Line& line, const Line& next) {
  const std::string_view gap = text.substr(line.end(), next.begin() - line.end());
  const bool is_once = line.tokens.size() > 2 && line.tokens[2].text == "once";
  return std::ranges::count(gap, '\n') == 1 &&
         (std::ranges::all_of(line.tokens, &Token::is_comment) ||
          (line.directive == "pragma" && !is_once));
}

std::size_t find_preamble(std::string_view text, const std::vector<Line>& lines) {
  const auto is_open = [](const Line& line) {
    return line.is_unconditional && line.between_declarations;
  };
  const auto include = std::find_if(lines.rbegin(), lines.rend(), [](const Line& line) {
    return line.directive == "include" && line.between_declarations;
  });
  if (include != lines.rend() && include->is_unconditional) {
    const std::size_t newline = text.find('\n', include->end());
    if (newline < lines.back().begin() && text.find('\\', include->end()) > newline) {
      return newline + 1;
    }
  }
  auto line = std::find_if(lines.rbegin(), lines.rend(), is_open);
  if (line == lines.rend()) return line_start(text, 0);
  while (line + 1 != lines.rend() && is_open(line[1]) && belongs_to_next(text, line[1], line[0])) {
    ++line;
  }
  return line_start(text, line->begin());
}

/// The header that an `#include` names, with its brackets or quotes; empty if a macro names it.
std::string included_header(std::string_view text, const Line& line) {
  const auto first = std::ranges::find_if(line.tokens, [](const Token& token) {
    return token.kind == clang::tok::less || token.kind == clang::tok::string_literal;
  });
  if (first == line.tokens.end()) return {};
  if (first->kind == clang::tok::string_literal) return std::string(first->text);
  return std::string(text.substr(first->begin, text.find('>', first->begin) + 1 - first->begin));
}

std::vector<std::string> macros_at(const Parsed& parsed, clang::SourceLocation location) {
  std::vector<std::string> names;
  for (const auto& [name, state] : parsed.preprocessor().macros()) {
    if (name->getName().starts_with("_")) continue;
    const clang::MacroDirective* history =
        parsed.preprocessor().getLocalMacroDirectiveHistory(name);
    if (history != nullptr && history->findDirectiveAtLoc(location, parsed.sources())) {
      names.push_back(name->getName().str());
    }
  }
  std::ranges::sort(names);
  return names;
}

/// `runner` calls a kernel through its address.
std::string why_not_callable(const clang::FunctionDecl& function) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  if (method != nullptr && !method->isStatic()) return "it is a member function or a lambda";
  if (method != nullptr && method->getAccess() != clang::AS_public) return "it is not public";
  return function.isVariadic() ? "it takes variable arguments" : "";
}

}  // namespace

std::vector<const clang::NamedDecl*> declared_by(const clang::Stmt* statement) {
  std::vector<const clang::NamedDecl*> found;
  const auto* declarations = dyn_cast<clang::DeclStmt>(statement);
  if (declarations == nullptr) return found;
  for (const clang::Decl* declaration : declarations->decls()) {
    const auto* named = dyn_cast<clang::NamedDecl>(declaration);
    if (named != nullptr && !named->getDeclName().isEmpty()) found.push_back(named);
    if (const auto* enumeration = dyn_cast<clang::EnumDecl>(declaration)) {
      llvm::append_range(found, enumeration->enumerators());
    }
  }
  return found;
}

bool is_declared_constexpr(const clang::FunctionDecl& function) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  return function.isConstexpr() && (method == nullptr || !method->getParent()->isLambda());
}

ir::KernelSource read_surroundings(const FunctionText& written, std::span<const Token> tokens) {
  const Parsed& parsed = written.parsed;
  const clang::FunctionDecl& function = written.function;
  const std::string_view text = parsed.file()->text;
  const std::size_t begin =
      std::min(parsed.where(function.getBeginLoc()).begin, written.body.begin);
  std::vector<Line> lines = split_lines(between(tokens, 0, begin + 1));
  mark_conditional(lines);
  mark_file_scope(parsed, lines);

  ir::KernelSource source{.preamble = find_preamble(text, lines),
                          .macros = macros_at(parsed, function.getBody()->getBeginLoc()),
                          .is_linkable = function.isExternallyVisible() && !function.isInlined(),
                          .why_not_callable = why_not_callable(function),
                          .is_constexpr = is_declared_constexpr(function)};
  llvm::append_range(source.macros, written.directives.defined_macros());
  for (const Line& line : lines) {
    if (line.directive != "include" || !line.is_unconditional || !line.between_declarations ||
        line.begin() >= source.preamble) {
      continue;
    }
    std::string header = included_header(text, line);
    if (!header.empty()) source.includes.push_back(std::move(header));
  }
  return source;
}

void add_surroundings(const ir::KernelSource& surroundings, ir::KernelSource& source) {
  source.preamble = surroundings.preamble;
  source.includes = surroundings.includes;
  source.macros = surroundings.macros;
  source.is_linkable = surroundings.is_linkable;
  source.why_not_callable =
      source.part == ir::Part::Whole ? surroundings.why_not_callable : "only some of it is read";
  source.is_in_header = surroundings.is_in_header;
  source.is_constexpr = surroundings.is_constexpr;
  source.instance = surroundings.instance;
}

ir::SourceStatement source_statement(const Reading& reading, const clang::Stmt* statement,
                                     const SourceRange& where) {
  ir::SourceStatement source{.where = where};
  for (const clang::NamedDecl* declaration : declared_by(statement)) {
    source.declares.push_back(declaration->getNameAsString());
  }

  std::set<const clang::NamedDecl*> used;
  for (llvm::SmallVector<const clang::Stmt*> waiting = {statement}; !waiting.empty();) {
    for_each_node(waiting.pop_back_val(), [&](const clang::Stmt* node, int /*depth*/) {
      if (const auto* name = dyn_cast<clang::DeclRefExpr>(node)) used.insert(name->getDecl());
      llvm::append_range(waiting, row_sizes(node));
    });
  }
  // What is declared before the first of the kernel's statements comes from outside them.
  std::map<std::size_t, std::string> outer;
  for (const clang::NamedDecl* declaration : used) {
    const auto* variable = dyn_cast<clang::VarDecl>(declaration);
    if (variable == nullptr || !variable->isLocalVarDeclOrParm()) continue;
    const std::size_t offset = reading.parsed.where(variable).begin;
    if (offset < reading.tokens.front().begin) {
      outer[variable->getLocation().getRawEncoding()] = variable->getNameAsString();
    }
  }
  llvm::append_range(source.mentions, llvm::make_second_range(outer));
  // A type, or a constant inside one, is no expression of the tree, so the text is searched too.
  const std::span<const Token> text = between(reading.tokens, source.where.begin, source.where.end);
  const auto has_word = [&](std::string_view word) {
    return std::ranges::count(text, word, &Token::text) > 0;
  };
  const bool has_macro = std::ranges::any_of(text, [&](const Token& token) {
    return reading.parsed.preprocessor().getIdentifierInfo(token.text)->hadMacroDefinition();
  });
  // Other instances of a template, and other branches, may use what this one does not.
  const bool may_hide_uses = std::ranges::any_of(kTypeQueries, has_word) ||
                             reading.function.isTemplateInstantiation() ||
                             std::ranges::any_of(text, &Token::starts_directive);
  const auto may_be_used_unseen = [&](const clang::NamedDecl* declaration) {
    // These change what other names mean, without being named themselves.
    if (isa<clang::UsingDirectiveDecl, clang::UsingDecl>(declaration)) return true;
    const auto* variable = dyn_cast<clang::VarDecl>(declaration);
    if (variable != nullptr && !variable->getType().isConstQualified())
      return may_hide_uses && has_word(declaration->getName());
    return has_macro || has_word(declaration->getName());
  };
  for (const clang::Stmt* earlier : reading.body.body()) {
    if (earlier == statement) break;
    for (const clang::NamedDecl* declaration : declared_by(earlier)) {
      if (used.contains(declaration) || may_be_used_unseen(declaration)) {
        source.mentions.push_back(declaration->getNameAsString());
      }
    }
  }
  std::vector<Variable> changed = changed_variables({statement});
  llvm::append_range(changed, escaping_variables(statement));
  for (const Variable variable : changed) source.changes.push_back(variable->getNameAsString());
  llvm::append_range(source.mentions, private_helpers(reading, statement));
  return source;
}

}  // namespace lw::frontend
