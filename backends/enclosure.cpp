#include "backends/enclosure.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "backends/dispatch.h"
#include "ir/kernel_source.h"
#include "ir/moved_pointer.h"
#include "ir/traverse.h"
#include "support/diagnostic.h"

namespace lw::backends {
namespace {

/// Errs towards "yes": any statement outside braces that starts with a name counts.
bool may_declare(std::string_view code) {
  const Words keywords = words_in("for if else return");
  int depth = 0;
  bool is_at_start = true;
  for (const Token& token : scan_code(code)) {
    if (is_at_start && token.kind == Token::Kind::Word && !keywords.contains(token.text))
      return true;
    if (token.text == "(" || token.text == "{") ++depth;
    if (token.text == ")" || token.text == "}") --depth;
    is_at_start = depth == 0 && (token.text == ";" || token.text == "}");
  }
  return false;
}

std::string with_fallback_unless(const std::string& opening, const std::string& code) {
  return fmt::format(" {} {{\n{} }} else {{\n {}\n }}\n", opening, code, kFallbackMark);
}

/// Whether it calls a macro, so that it may be malformed where the conditions before it fail.
bool calls_a_macro(const std::string& condition) {
  const std::vector<Token> tokens = scan_code(condition);
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    const Token& name = tokens[at - 1];
    if (tokens[at].text == "(" && name.kind == Token::Kind::Word && name.text != "defined")
      return true;
  }
  return false;
}

/// Whether it is `defined(NAME)` or its negation.
bool is_one_test(std::string_view condition) {
  if (condition.starts_with('!')) condition.remove_prefix(1);
  return condition.starts_with("defined(") && condition.find(')') == condition.size() - 1;
}

/// A directive's name and the code after it, on one line.
std::pair<std::string_view, std::string> parts_of(const Token& directive) {
  const std::vector<Token> words = scan_code(directive.text.substr(1));
  if (words.size() < 2) return {words.empty() ? "" : words[0].text, ""};
  return {words[0].text, std::string(words[1].text.begin(), words.back().text.end())};
}

/// Those of the branches that are open at the end of `text`.
std::vector<std::string> open_conditions(std::string_view text) {
  std::vector<std::vector<std::string>> groups;
  for (const Token& token : scan(text)) {
    if (token.kind != Token::Kind::Directive) continue;
    const auto [name, rest] = parts_of(token);
    if (name.starts_with("if")) groups.emplace_back();
    if (groups.empty() || !(name.starts_with("if") || name.starts_with("el") || name == "endif"))
      continue;
    std::vector<std::string>& group = groups.back();
    if (!group.empty())
      group.back() = is_one_test(group.back()) && group.back()[0] != '!'
                         ? "!" + group.back()
                         : "!(" + group.back() + ")";
    if (name == "endif") {
      groups.pop_back();
    } else if (name != "else") {
      group.push_back(!name.ends_with("def")
                          ? rest
                          : fmt::format("{}defined({})", name.ends_with("ndef") ? "!" : "", rest));
    }
  }
  std::vector<std::string> conditions;
  for (const auto& group : groups) conditions.insert(conditions.end(), group.begin(), group.end());
  return conditions;
}

/// Whether no directive in `text` could change whether `condition` holds.
bool is_settled_before(std::string_view text, const std::string& condition) {
  const std::vector<Token> words = scan_code(condition);
  bool expands_macros = false;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const bool is_tested = at > 1 && words[at - 2].text == "defined" && words[at - 1].text == "(";
    if (words[at].kind == Token::Kind::Word && words[at].text != "defined" && !is_tested)
      expands_macros = true;
  }
  return std::ranges::none_of(scan(text), [&](const Token& token) {
    if (token.kind != Token::Kind::Directive) return false;
    const auto [name, rest] = parts_of(token);
    if (name != "define" && name != "undef")
      return name == "include" || rest.starts_with("pop_macro");
    return expands_macros || rest.empty() ||
           words_in(condition).contains(scan_code(rest).front().text);
  });
}

std::string conjunction(const std::vector<std::string>& conditions) {
  std::vector<std::string> terms;
  terms.reserve(conditions.size());
  for (const std::string& condition : conditions)
    terms.push_back(conditions.size() == 1 || is_one_test(condition) ? condition
                                                                     : "(" + condition + ")");
  return fmt::format("{}", fmt::join(terms, " && "));
}

}  // namespace

std::vector<std::string> conditions_around(const SourceRange& where) {
  return open_conditions(SourceRange{where.file, 0, where.begin}.text());
}

std::string condition_for_prelude(const ir::KernelSource& source, std::size_t offset) {
  const auto& file = source.body.file;
  std::vector<std::string> conditions =
      open_conditions(SourceRange{file, source.body.begin, offset}.text());
  conditions.insert(conditions.end(), source.branches.begin(), source.branches.end());
  const std::string_view between = SourceRange{file, source.preamble, offset}.text();
  std::erase_if(conditions, [&](const std::string& condition) {
    return calls_a_macro(condition) || !is_settled_before(between, condition);
  });
  return conjunction(conditions);
}

bool spares_instances(const ir::KernelSource& source) {
  return !source.instance.empty() && source.instance != "true";
}

std::string moving_pointers(std::string code, const ir::Kernel& kernel, const ir::Block& body) {
  for (const ir::Sym& distance : kernel.parameters) {
    const std::optional<std::string> pointer = ir::moved_pointer(*distance);
    if (!pointer || !ir::mentions(body, distance)) continue;
    // The original moves the pointer itself, and C does not let even 0 be added to a null one.
    code = fmt::format(" long long {0} = 0;\n{1} if ({0} != 0) {2} += {0};\n", distance->name, code,
                       *pointer);
  }
  return code;
}

std::string enclosed(std::string code, const ir::KernelSource& source, Prelude& prelude) {
  const bool is_conditional = source.is_constexpr || spares_instances(source);
  if (source.is_constexpr) {
    if (code.find("#pragma omp") != std::string::npos)
      fail(Problem::Unsupported, "a constexpr function cannot use OpenMP",
           source.body.first_line());
    code = with_fallback_unless("if (!std::is_constant_evaluated())", code);
  }
  if (spares_instances(source))
    code = with_fallback_unless(fmt::format("if constexpr ({})", source.instance), code);
  if (source.is_constexpr || source.instance.find("std::") != std::string::npos)
    prelude.include("<type_traits>");
  const bool needs_braces =
      source.part == ir::Part::Statement ||
      (source.part == ir::Part::Statements && !is_conditional && may_declare(code));
  return needs_braces ? " {\n" + code + " }\n" : code;
}

std::string under_branches(const std::vector<std::string>& conditions, const std::string& lines,
                           const std::string& otherwise) {
  if (conditions.empty()) return lines;
  if (std::any_of(conditions.begin() + 1, conditions.end(), calls_a_macro)) {
    std::string opening;
    std::string closing;
    for (const std::string& condition : conditions) {
      opening += fmt::format("#if {}\n", condition);
      closing += "#endif\n";
    }
    return fmt::format("{0}#define {1}\n{2}#ifdef {1}\n#undef {1}\n{3}#else\n{4}#endif\n", opening,
                       "LW_AS_SCHEDULED", closing, lines, otherwise);
  }
  return fmt::format("#if {}\n{}#else\n{}#endif\n", conjunction(conditions), lines, otherwise);
}

}  // namespace lw::backends
