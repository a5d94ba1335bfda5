#include "backends/enclosure.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "backends/dispatch.h"
#include "ir/kernel_source.h"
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

}  // namespace

std::string enclosed(std::string code, const ir::KernelSource& source, Prelude& prelude) {
  const bool is_conditional = source.is_constexpr || !source.instance.empty();
  if (source.is_constexpr) {
    if (code.find("#pragma omp") != std::string::npos)
      fail(Problem::Unsupported, "a constexpr function cannot use OpenMP",
           source.body.first_line());
    code = with_fallback_unless("if (!std::is_constant_evaluated())", code);
  }
  if (!source.instance.empty())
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
  std::vector<std::string> terms;
  for (const std::string& condition : conditions) {
    terms.push_back(conditions.size() == 1 || is_one_test(condition) ? condition
                                                                     : "(" + condition + ")");
  }
  return fmt::format("#if {}\n{}#else\n{}#endif\n", fmt::join(terms, " && "), lines, otherwise);
}

}  // namespace lw::backends
