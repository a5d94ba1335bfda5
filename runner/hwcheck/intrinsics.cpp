#include "runner/hwcheck/intrinsics.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <utility>

namespace lw::runner::hwcheck {
namespace {

constexpr std::array<std::string_view, 14> kNotIntrinsics = {
    "if",   "for",      "while", "switch", "return", "sizeof", "defined",
    "else", "volatile", "asm",   "memcpy", "memset", "void",   "int"};

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

/// For each function that the text defines, the names that it calls. The rest go under "".
std::map<std::string, std::set<std::string>> calls_in(std::string_view text, bool is_helper) {
  std::map<std::string, std::set<std::string>> calls;
  std::string function;
  int depth = 0;
  std::size_t macro_end = 0;  // Of the line of the last `#define`.
  bool is_in_macro = false;   // After its name.
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, is_word_character));
    if (rest.starts_with("/*") || rest.starts_with("//") || rest.starts_with('"')) {
      const char* closer = rest[0] == '"' ? "\"" : rest[1] == '*' ? "*/" : "\n";
      at += std::min(rest.find(closer, 1), rest.size()) + 1;
      continue;
    }
    if (rest.starts_with("#define")) {
      macro_end = text.find('\n', at);
      while (macro_end != text.npos && text[macro_end - 1] == '\\')
        macro_end = text.find('\n', macro_end + 1);
      is_in_macro = false;
    }
    is_in_macro = is_in_macro && at < macro_end;
    depth += rest[0] == '{' ? 1 : rest[0] == '}' ? -1 : 0;
    at += std::max<std::size_t>(word.size(), 1);
    if (word.empty() || !text.substr(at).starts_with('(') || word.starts_with("__builtin_") ||
        word.ends_with("__") || std::ranges::count(kNotIntrinsics, word) > 0) {
      continue;
    }
    if (is_helper && depth == 0 && !is_in_macro) {
      calls[function = word];
      is_in_macro = at < macro_end;
    } else {
      calls[function].emplace(word);
    }
  }
  return calls;
}

/// The opcodes in a helper's strings, the shuffles that it calls, or the library call that a form
/// is.
void add_ptx(const ir::Instruction& instruction, std::set<std::string>& names) {
  if (instruction.form.starts_with("nvcuda::"))
    names.insert(instruction.form.substr(0, instruction.form.find('(')));
  const std::string_view text = instruction.helper;
  const auto is_in_opcode = [](char c) { return is_word_character(c) || c == '.' || c == ':'; };
  bool is_in_string = false;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, is_in_opcode));
    if (rest[0] == '"') is_in_string = !is_in_string;
    const bool is_opcode =
        is_in_string && word.find('.') != std::string_view::npos && word[0] != '.';
    if (is_opcode || word.starts_with("__shfl")) names.emplace(word);
    at += std::max<std::size_t>(word.size(), 1);
  }
}

}  // namespace

void add_intrinsics(const ir::Instruction& instruction, std::set<std::string>& names) {
  if (instruction.helper.find("__device__") != std::string::npos ||
      instruction.team != ir::Team::None)
    return add_ptx(instruction, names);
  auto helpers = calls_in(instruction.helper, true);
  std::set<std::string> waiting = calls_in(instruction.form, false)[""];
  while (!waiting.empty()) {
    const std::string name = waiting.extract(waiting.begin()).value();
    const auto helper = helpers.find(name);
    if (helper == helpers.end()) {
      names.insert(name);
    } else {
      waiting.merge(std::exchange(helper->second, {}));
    }
  }
}

}  // namespace lw::runner::hwcheck
