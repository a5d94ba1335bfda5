#include "backends/prelude.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "backends/names.h"
#include "ir/kernel_source.h"
#include "ir/target.h"

namespace lw::backends {
namespace {

/// Programs often define these, and standard headers declare or undefine them.
constexpr std::array kContestedMacros = {"abs", "max", "min"};

bool is_defined_before_headers(const std::string& macro, const ir::KernelSource& source) {
  const SourceRange later{source.body.file, source.preamble, source.body.begin};
  const auto defines_it = [&](const Token& token) {
    if (token.kind != Token::Kind::Directive) return false;
    const std::vector<Token> parts = scan_code(token.text.substr(1));
    return parts.size() > 1 && parts[0].text == "define" && parts[1].text == macro;
  };
  return std::ranges::count(source.macros, macro) > 0 &&
         std::ranges::none_of(scan(later.text()), defines_it);
}

/// Puts an attribute before each function.
std::string with_prefix(std::string_view definitions, std::string_view attribute) {
  if (attribute.empty()) return std::string(definitions);
  std::string text;
  for (const std::string_view line : lines_of(definitions)) {
    const bool is_function = (line.starts_with("static ") || line.starts_with("__attribute__") ||
                              line.starts_with("LW_FOR_")) &&
                             line.find('(') < line.find('=');
    text += is_function ? fmt::format("{} {}\n", attribute, line) : fmt::format("{}\n", line);
  }
  return text;
}

std::string with_suffix(std::string_view code, const Words& names, std::string_view suffix) {
  std::string text;
  for (const auto* at = code.begin(); at != code.end();) {
    const auto* const end = std::max(at + 1, std::find_if_not(at, code.end(), is_word_character));
    const std::string_view word(at, end);
    text += word;
    if (names.contains(word)) text += suffix;
    at = end;
  }
  return text;
}

Words names_defined_by(const std::vector<std::string>& definitions) {
  Words names;
  for (const std::string& definition : definitions) {
    int depth = 0;
    for (const Token& token : scan(definition)) {
      depth += token.text == "{" ? 1 : token.text == "}" ? -1 : 0;
      const std::vector<Token> parts = token.kind == Token::Kind::Directive
                                           ? scan_code(token.text.substr(1))
                                           : std::vector<Token>();
      const std::string_view word =
          parts.size() > 1 && parts[0].text == "define" ? parts[1].text : token.text;
      if (depth == 0 && word.starts_with("lw_")) names.emplace(word);
    }
  }
  return names;
}

/// FNV-1a, which gives the same on every machine.
std::uint32_t fingerprint(std::string_view text) {
  std::uint32_t hash = 2166136261U;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
  return hash;
}

}  // namespace

Prelude::Prelude(const SourceFile& file)
    : file_(file), file_words_(words_in(file.text)), outer_words_(outer_words_in(file.text)) {}

bool Prelude::is_new(const std::string& request) { return requested_.insert(request).second; }

void Prelude::include(const std::string& header, const std::string& macro) {
  if (std::ranges::count(source_->includes, header) == 0 && is_new(header + macro))
    includes_[macro].insert(header);
}

std::string Prelude::spelling(const std::string& name) const {
  const Words& taken = name.starts_with("lw_") ? file_words_ : outer_words_;
  std::string result = name;
  for (int number = 2; taken.contains(result) || std::ranges::count(source_->macros, result) > 0;
       ++number) {
    result = numbered(name, number);
  }
  return result;
}

void Prelude::define(const std::string& definition) {
  if (!is_new(definition)) return;
  std::string text;
  for (auto at = definition.begin(); at != definition.end();) {
    if (*at != '$') {
      text += *at++;
      continue;
    }
    const auto end = std::find_if_not(at + 1, definition.end(), is_word_character);
    text += spelling({at + 1, end});
    at = end;
  }
  definitions_.push_back(text);
}

std::string Prelude::new_function_name(std::string wanted) {
  std::ranges::replace_if(wanted, [](char c) { return !is_word_character(c); }, '_');
  for (int number = 1;; ++number) {
    const std::string name = numbered(wanted, number);
    if (spelling(name + suffix_) == name + suffix_ && is_new(name + suffix_)) return name;
  }
}

void Prelude::define_helper_of(const ir::Instruction& instruction) {
  for (const std::string& definition : ir::helper_definitions(instruction))
    define_helper(definition);
}

void Prelude::define_helper(const std::string& helper) {
  if (!is_new(suffix_ + helper)) return;
  // An earlier run, on another function, may have left it there.
  const auto earlier = scan_code(std::string_view(file_.text).substr(0, source_->body.begin));
  const auto wanted = scan_code(helper);
  if (!suffix_.empty() ||
      std::ranges::search(earlier, wanted, {}, &Token::text, &Token::text).empty())
    pending_.push_back(helper);
}

void Prelude::define_once(const std::string& text) {
  if (is_new(text)) definitions_.push_back(text);
}

void Prelude::start_version(std::string suffix, std::string attribute) {
  suffix_ = std::move(suffix);
  attribute_ = std::move(attribute);
}

std::string Prelude::finish_version(const std::string& code) {
  Words& names = version_helpers_[suffix_];
  names.merge(names_defined_by(pending_));
  for (const std::string& definition : std::exchange(pending_, {}))
    definitions_.push_back(with_prefix(with_suffix(definition, names, suffix_), attribute_));
  return with_suffix(code, names, suffix_);
}

std::string Prelude::localized(std::string code) {
  if (!source_->is_in_header) return code;
  // C++ may include a C header, and has neither keyword.
  for (std::size_t at = 0; (at = code.find("_Alignas(64)", at)) != std::string::npos;)
    code.replace(at, code.find(')', at) + 1 - at, "__attribute__((aligned(64)))");
  if (words_in(code).contains("_Bool")) needs_bool_ = true;
  helpers_.merge(names_defined_by(definitions_));
  std::erase_if(helpers_, [&](const std::string& name) { return file_words_.contains(name); });
  return with_suffix(code, helpers_, fmt::format("_{:06x}", fingerprint(file_.text) & 0xFFFFFFU));
}

std::string Prelude::finish(const Formatter& formatter) {
  std::string text;
  for (const auto& [macro, headers] : std::exchange(includes_, {})) {
    if (!macro.empty()) text += fmt::format("#ifdef {}\n", macro);
    for (const std::string& header : headers) text += fmt::format("#include {}\n", header);
    if (!macro.empty()) text += "#endif\n";
  }
  for (const char* name : kContestedMacros) {
    if (text.empty() || !is_defined_before_headers(name, *source_)) continue;
    text = fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n{1}#pragma pop_macro(\"{0}\")\n",
                       name, text);
  }
  std::vector<std::string> definitions;
  definitions.reserve(definitions_.size());
  for (const std::string& definition : definitions_) definitions.push_back(localized(definition));
  definitions_.clear();
  if (std::exchange(needs_bool_, false) && is_new("_Bool"))
    text += "#if defined(__cplusplus) && !defined(_Bool)\n#define _Bool bool\n#endif\n";
  for (const std::string& definition : definitions) {
    if (!text.empty()) text += '\n';
    std::string lines = reindent(definition, "", "");
    // A file need not make the instance that calls these functions.
    if (!source_->instance.empty()) lines = with_prefix(lines, "[[maybe_unused]]");
    text += formatter.definitions(lines);
  }
  return text;
}

}  // namespace lw::backends
