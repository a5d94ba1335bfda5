#include "backends/cuda/signature.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/outline.h"
#include "backends/tokens.h"
#include "ir/kernel_source.h"
#include "support/diagnostic.h"

namespace lw::backends::cuda {
namespace {

using namespace ir;

constexpr std::string_view kMoveOut = "move the loops into a plain C++ function of their own";

[[noreturn]] void refuse(const Kernel& kernel, std::string_view why,
                         std::string_view help = kMoveOut) {
  throw Failure({.problem = Problem::Unsupported,
                 .message = fmt::format("cannot print '{}' for a GPU: {}", kernel.name, why),
                 .where = kernel.where.first_line(),
                 .help = std::string(help)});
}

/// From the token after the opening parenthesis on.
std::vector<std::string> parameters_in(std::span<const Token> tokens) {
  std::vector<std::string> parameters;
  std::string_view current;
  int depth = 0;
  bool is_default = false;
  for (const Token& token : tokens) {
    if (depth == 0 && (token.text == "," || token.text == ")")) {
      if (!current.empty() && current != "void") parameters.emplace_back(current);
      if (token.text == ")") break;
      current = {};
      is_default = false;
      continue;
    }
    const auto is_any = [&](std::string_view marks) {
      return token.kind == Token::Kind::Punctuation && marks.find(token.text) != marks.npos;
    };
    const bool has_angles = !is_default;
    depth += is_any(has_angles ? "( [ { <" : "( [ {") ? 1 : 0;
    depth -= is_any(has_angles ? ") ] } >" : ") ] }") ? 1
             : has_angles && token.text == ">>"       ? 2
                                                      : 0;
    is_default = is_default || (depth == 0 && token.text == "=");
    if (!is_default)
      current = {current.empty() ? token.text.begin() : current.begin(), token.text.end()};
  }
  return parameters;
}

}  // namespace

void require_entries(const Kernel& kernel) {
  const KernelSource& source = *kernel.source;
  if (source.language == Language::C)
    refuse(kernel, "CUDA is C++, and this file is C", "if it is valid C++, pass '-- -x c++'");
  if (!source.instance.empty()) refuse(kernel, "it is a template");
  if (!source.why_not_callable.empty()) refuse(kernel, source.why_not_callable);
  if (source.is_constexpr) refuse(kernel, "it is constexpr");
  if (!source.branches.empty()) refuse(kernel, "its code depends on '#if'");
  for (const Sym& parameter : kernel.parameters) {
    if (words_in("threadIdx blockIdx dim3").contains(parameter->name) ||
        parameter->name.starts_with("lw_"))
      refuse(kernel, fmt::format("the CUDA code needs the name '{}'", parameter->name),
             "rename it");
  }
  read_signature(kernel);
}

Signature read_signature(const Kernel& kernel) {
  const SourceRange& body = kernel.source->body;
  const std::string_view head = std::string_view(body.file->text).substr(0, body.begin);
  const std::vector<Token> tokens = scan_code(head);
  Signature signature{.name = function_stem(kernel)};
  const auto name = std::adjacent_find(tokens.begin(), tokens.end(), [&](auto& a, auto& b) {
    return a.text.data() >= head.data() + std::min(kernel.where.begin, head.size()) &&
           a.text == signature.name && b.text == "(";
  });
  if (name == tokens.end() || name == tokens.begin())
    refuse(kernel, "its declaration is not written out");
  if (name[-1].text == "::") refuse(kernel, "it is defined outside its class or namespace");
  auto start = name;
  while (start != tokens.begin() && start[-1].text.find_first_of(";{}") != 0) --start;
  const Words before_name = words_in({start->text.begin(), name->text.begin()});
  const std::string_view rest(name->text.begin(), head.end());
  if (before_name.contains("friend") || words_in(rest).contains("try") ||
      std::ranges::count(scan(rest), Token::Kind::Directive, &Token::kind) > 0) {
    refuse(kernel, "its declaration has 'friend', 'try' or a directive");
  }

  if (std::ranges::count(start, name, "\"C\"", &Token::text) > 0)
    signature.specifiers = "extern \"C\" ";
  if (before_name.contains("inline") && !before_name.contains("static")) {
    signature.specifiers += "inline ";
  } else if (before_name.contains("static")) {
    signature.specifiers = "[[maybe_unused]] static ";
  } else if (!kernel.source->is_linkable && signature.specifiers.empty()) {
    signature.specifiers = "[[maybe_unused]] ";
  }
  signature.parameters = parameters_in({name + 2, tokens.end()});
  return signature;
}

}  // namespace lw::backends::cuda
