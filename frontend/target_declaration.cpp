#include "frontend/target_declaration.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <filesystem>

#include "frontend/library_summary.h"
#include "support/diagnostic.h"

namespace lw::frontend {
namespace {

template <class... Arguments>
void require(bool holds, const ir::Target& target, fmt::format_string<Arguments...> message,
             Arguments&&... arguments) {
  if (holds) return;
  fail(Problem::BadInput, fmt::format(message, std::forward<Arguments>(arguments)...),
       target.where);
}

bool is_header(const std::string& word) {
  return word.size() > 2 && ((word.front() == '<' && word.back() == '>') ||
                             (word.front() == '"' && word.back() == '"'));
}

bool is_name(const std::string& word) {
  return std::ranges::all_of(word, [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

std::vector<std::string> paths(const std::string& list, const ir::Target& target) {
  std::vector<std::string> found;
  for (const std::string& name : words(list)) {
    found.push_back((std::filesystem::path(target.folder) / name).lexically_normal());
    std::error_code ignored;
    require(std::filesystem::is_regular_file(found.back(), ignored), target,
            "the library's folder has no file '{}'", name);
  }
  return found;
}

void read_lengths(const TargetField& field, ir::Target& target) {
  for (const std::string& word : words(field("lengths"))) {
    int bits = 0;
    require(llvm::to_integer(word, bits, 10) && bits > 0 && bits % 8 == 0 &&
                (target.lengths.empty() || bits > target.lengths.back()),
            target, "'lengths' takes ascending numbers of bits, as in \"128 256\", and not '{}'",
            word);
    target.lengths.push_back(bits);
  }
  target.length = field("length");
  require(target.lengths.empty() || !target.length.empty(), target,
          "a target with 'lengths' needs 'length': a C expression for the machine's vector bits");
}

}  // namespace

void read_target_fields(const TargetField& field, ir::Target& target) {
  target.includes = words(field("includes"));
  target.present_includes = words(field("present_includes"));
  for (const std::string& header :
       llvm::concat<std::string>(target.includes, target.present_includes)) {
    require(is_header(header), target, "the header '{}' needs its brackets or quotes", header);
  }
  target.flags = words(field("flags"));
  target.architecture = field("architecture");
  require(llvm::is_contained({"", "x86_64", "aarch64", "riscv64"}, target.architecture), target,
          "there is no architecture '{}'; give x86_64, aarch64, riscv64, or none for any",
          target.architecture);
  target.features = words(field("features"));
  target.extras = words(field("extras"));
  for (const std::string& extra : target.extras) {
    require(is_name(extra) && extra != "all", target, "an extra cannot be named '{}'", extra);
  }
  read_lengths(field, target);
  target.compiler = field("compiler");
  require(target.compiler.empty() || target.compiler == "clang", target,
          "'compiler' is \"clang\" or empty, not '{}'; --compiler names any other",
          target.compiler);
  target.emulator = words(field("emulator"));
  target.sources = paths(field("sources"), target);
  target.stand_ins = paths(field("stand_ins"), target);
  target.enable = field("enable");
  target.present = field("present");
  require(target.enable.empty() || !target.present.empty(), target,
          "a target with 'enable' needs 'present': a C condition that the machine can run it");
  check_form(target.present, 0, "'present'", target.where);
}

void check_form(const std::string& form, std::size_t arguments, const std::string& what,
                const SourceRange& where) {
  const auto reject = [&](const std::string& mistake) {
    fail(Problem::BadInput, fmt::format("{} {}", what, mistake), where);
  };
  std::string closers;
  for (std::size_t at = 0; at < form.size(); ++at) {
    const char c = form[at];
    if (c == '"' || c == '\'') {
      for (++at; at < form.size() && form[at] != c; ++at) at += form[at] == '\\' ? 1 : 0;
      if (at >= form.size()) reject("has an open quote");
    } else if (const std::size_t kind = llvm::StringRef("([{").find(c); kind != std::string::npos) {
      closers += ")]}"[kind];
    } else if (llvm::StringRef(")]}").contains(c)) {
      if (!closers.ends_with(c)) reject(fmt::format("has a stray '{}'", c));
      closers.pop_back();
    } else if (c == ';' && closers.empty()) {
      reject("must be one expression, without a semicolon");
    }
    const llvm::StringRef hole = llvm::StringRef(form).substr(at + 1).take_while(llvm::isDigit);
    std::size_t position = 0;
    if (c == '{' && !hole.empty() && form[at + 1 + hole.size()] == '}' &&
        (hole.getAsInteger(10, position) || position >= arguments)) {
      reject(fmt::format("uses {{{}}}, but there is no such argument", hole.str()));
    }
  }
  if (!closers.empty()) reject(fmt::format("lacks a '{}'", closers.back()));
}

}  // namespace lw::frontend
