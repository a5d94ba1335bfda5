#include "cli/depfile.h"

#include <filesystem>

namespace lw::cli {
namespace {

namespace fs = std::filesystem;

std::string escaped(const std::string& path) {
  std::string text;
  for (const char c : path) {
    if (c == ' ' || c == '#') text += '\\';
    if (c == '$') text += '$';
    text += c;
  }
  return text;
}

/// Build tools cancel ".." against the name before it, which is wrong if that is a link.
std::string without_dots(const fs::path& path) {
  std::error_code error;
  const fs::path plain = path.lexically_normal();
  return fs::equivalent(path, plain, error) ? plain : fs::canonical(path, error);
}

}  // namespace

std::string depfile_text(const std::string& output, const std::set<std::string>& inputs) {
  std::set<std::string> files;
  std::error_code ignored;
  for (const std::string& input : inputs) {
    if (fs::is_regular_file(input, ignored)) files.insert(escaped(without_dots(input)));
  }
  std::string rule = escaped(output) + ":";
  std::string empty_rules;
  for (const std::string& file : files) {
    rule += " \\\n  " + file;
    empty_rules += file + ":\n";
  }
  return rule + "\n" + empty_rules;
}

}  // namespace lw::cli
