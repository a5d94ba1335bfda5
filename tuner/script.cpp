#include "tuner/script.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace lw::tuner {
namespace {

constexpr std::string_view kHeading = "-- Chosen by 'loopwright tune'.";
constexpr std::string_view kOpening = "prefer({";
constexpr std::string_view kClosing = "})";
constexpr std::string_view kKeywords =
    " and break do else elseif end false for function goto if in local nil not or repeat return "
    "then true until while ";

std::string as_key(const std::string& name) {
  const bool is_bare = name.find_first_of(".#-") == std::string::npos &&
                       kKeywords.find(' ' + name + ' ') == std::string_view::npos;
  return is_bare ? name : "[\"" + name + "\"]";
}

}  // namespace

std::string steering_prelude(const Choices& choices) {
  std::string fields;
  for (const auto& [name, option] : choices)
    fields += fmt::format("{} = {}, ", as_key(name), option);
  return fmt::format("require(\"loopwright.choose\").steer({{ {}}}); ", fields);
}

std::string without_preamble(std::string script) {
  if (script.starts_with("\xEF\xBB\xBF")) script.erase(0, 3);
  if (script.starts_with('#')) script.erase(0, script.find('\n'));
  return script;
}

Path decisions_in(const std::string& log) {
  Path path;
  std::vector<std::string> lines = split(log, '\n');
  lines.pop_back();  // Empty, or cut short.
  for (const std::string& line : lines) {
    const std::vector<std::string> fields = split(line, '\t');
    if (fields.size() >= 4 && fields[0] == "loopwright: chose")
      path.push_back({fields[1], fields[2], {fields.begin() + 3, fields.end()}});
  }
  return path;
}

std::string with_heading(const std::string& script, const Path& path,
                         const std::vector<std::string>& comments) {
  std::string text = fmt::format("{}\n", kHeading);
  for (std::string comment : comments) {
    std::ranges::replace_if(comment, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    text += fmt::format("-- {}\n", comment);
  }
  text += fmt::format("{}\n", kOpening);
  for (const Decision& decision : path)
    text += fmt::format("  {} = {},\n", as_key(decision.name), decision.taken);
  return fmt::format("{}{}\n\n{}", text, kClosing, without_preamble(script));
}

Parted without_heading(const std::string& text) {
  const std::vector<std::string> lines = split(text, '\n');
  if (lines.front() != kHeading) return {{}, text};
  auto line = std::ranges::find_if(lines, [](const auto& each) { return !each.starts_with("--"); });
  if (line == lines.end() || *line != kOpening) return {{}, text};
  Parted parted;
  for (++line; line != lines.end() && *line != kClosing; ++line) {
    const std::size_t equals = line->find(" = ");
    if (!line->starts_with("  ") || equals == std::string::npos || !line->ends_with(','))
      return {{}, text};
    std::string name = line->substr(2, equals - 2);
    std::erase_if(name, [](char c) { return c == '[' || c == '"' || c == ']'; });
    parted.preferred[name] = line->substr(equals + 3, line->size() - equals - 4);
  }
  if (line == lines.end()) return {{}, text};
  if (++line != lines.end() && line->empty()) ++line;
  for (; line != lines.end(); ++line)
    parted.script += *line + (line + 1 == lines.end() ? "" : "\n");
  return parted;
}

}  // namespace lw::tuner
