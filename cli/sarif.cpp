#include "cli/sarif.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "cli/output.h"
#include "engine/version.h"

namespace lw::cli {
namespace {

namespace fs = std::filesystem;

/// Relative to the current folder if the file is inside it, since that is usually a checkout.
std::string uri_of(const std::string& name) {
  std::error_code ignored;
  const fs::path whole = fs::absolute(name, ignored).lexically_normal();
  const fs::path inside = whole.lexically_relative(fs::current_path(ignored));
  const bool is_inside = !inside.empty() && *inside.begin() != "..";
  std::string uri = is_inside ? "" : "file://";
  for (const char c : (is_inside ? inside : whole).generic_string()) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain = std::isalnum(byte) != 0 || std::string_view("/-._~").find(c) != uri.npos;
    uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

/// In characters, from 1.
std::ptrdiff_t column_of(const SourceRange& place) {
  const std::size_t start = place.first_line().begin;
  std::string_view before = std::string_view(place.file->text).substr(start, place.begin - start);
  if (start == 0 && before.starts_with("\xEF\xBB\xBF")) before.remove_prefix(3);
  return 1 + std::ranges::count_if(before, [](char c) { return (c & 0xC0) != 0x80; });
}

Json physical_location(const SourceRange& where, bool whole_line) {
  Json region = {{"startLine", where.line()}};
  if (!whole_line) region["startColumn"] = column_of(where);
  if (!whole_line && where.end > where.begin) {
    const SourceRange end{where.file, where.end, where.end};
    region["endLine"] = end.line();
    region["endColumn"] = column_of(end);
  }
  return {{"artifactLocation", {{"uri", uri_of(where.file->path)}}}, {"region", region}};
}

/// Doubles braces, which SARIF keeps for placeholders.
Json message(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) {
    if (!text.empty()) text += '\n';
    for (const char c : line) {
      if (c == '{' || c == '}') text += c;
      text += c;
    }
  }
  return {{"text", text}};
}

std::string rule_of(const Diagnostic& diagnostic) {
  return diagnostic.problem == Problem::BadInput ? "bad-input" : tag(diagnostic);
}

Json result_of(const Diagnostic& diagnostic) {
  std::vector<std::string> lines = {diagnostic.message};
  lines.insert(lines.end(), diagnostic.details.begin(), diagnostic.details.end());
  Json related = Json::array();
  for (const Note& note : diagnostic.notes) {
    lines.push_back("note: " + note.message);
    lines.insert(lines.end(), note.details.begin(), note.details.end());
    if (!note.where) continue;
    related.push_back({{"id", related.size()},
                       {"physicalLocation", physical_location(note.where, false)},
                       {"message", message({note.message})}});
  }
  if (!diagnostic.help.empty()) lines.push_back("help: " + diagnostic.help);

  Json result = {{"ruleId", rule_of(diagnostic)}, {"level", "error"}, {"message", message(lines)}};
  if (diagnostic.where) {
    result["locations"].push_back(
        {{"physicalLocation", physical_location(diagnostic.where, diagnostic.whole_line)}});
  }
  if (!related.empty()) result["relatedLocations"] = related;
  return result;
}

}  // namespace

std::string sarif_log(const std::optional<Diagnostic>& failure) {
  Json results = Json::array();
  Json rules = Json::array();
  if (failure) {
    results.push_back(result_of(*failure));
    rules.push_back({{"id", rule_of(*failure)}});
  }
  const Json run = {
      {"tool",
       {{"driver",
         {{"name", "Loopwright"}, {"version", engine::own_version()}, {"rules", rules}}}}},
      {"columnKind", "unicodeCodePoints"},
      {"results", results}};
  const Json log = {{"$schema",
                     "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                     "sarif-schema-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", Json::array({run})}};
  return log.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace lw::cli
