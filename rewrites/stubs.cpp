#include "rewrites/stubs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>
#include <utility>

#include "rewrites/queries.h"

namespace lw::rewrites {
namespace {

bool names_statement(Kind kind) { return kind <= Kind::Pattern; }

std::string_view lua_type(Kind kind) {
  if (names_statement(kind)) return "Name";
  if (kind == Kind::Integer) return "integer";
  if (kind == Kind::Integers) return "integer[]";
  if (kind == Kind::Number) return "number";
  return kind == Kind::Text ? "string|integer" : "string";
}

/// The underscore keeps a name from being one of Lua's keywords.
std::string lua_name(const Parameter& parameter) {
  const bool is_keyword = parameter.name == "local" || parameter.name == "function";
  return is_keyword ? parameter.name + "_" : parameter.name;
}

std::string stub(std::string_view owner, const Primitive& primitive,
                 std::span<const Parameter> parameters) {
  std::string text = fmt::format("\n---{}\n", primitive.summary);
  std::vector<std::string> names;
  std::vector<std::string> fields;
  for (const Parameter& parameter : parameters) {
    if (parameter.passing == Parameter::Passing::Option)
      fields.push_back(fmt::format("{}: {}?", parameter.name, lua_type(parameter.kind)));
  }
  std::string options = fields.empty() ? "" : fmt::format("{{ {} }}", fmt::join(fields, ", "));
  for (const Parameter& parameter : parameters) {
    if (parameter.passing == Parameter::Passing::Option) continue;
    const bool is_rest = parameter.passing == Parameter::Passing::Rest;
    names.push_back(is_rest ? "..." : lua_name(parameter));
    std::string type(lua_type(parameter.kind));
    // No parameter may follow Lua's `...`.
    if (is_rest && !options.empty()) type += "|" + std::exchange(options, "");
    text += fmt::format("---@param {} {}{}{}\n", names.back(), type,
                        parameter.summary.empty() ? "" : " ", parameter.summary);
  }
  if (!options.empty()) {
    names.emplace_back("options");
    text += fmt::format("---@param options? {}\n", options);
  }
  if (!primitive.results.empty())
    text += fmt::format("---@return Handle ... {}\n", primitive.results);
  return text +
         fmt::format("function {}:{}({}) end\n", owner, primitive.name, fmt::join(names, ", "));
}

}  // namespace

std::string lua_stubs() {
  std::string text =
      "---@meta\n-- Written by `loopwright reference --lua`.\n\n"
      "---@class Kernel\nlocal Kernel = {}\n\n---@class Handle\nlocal Handle = {}\n";
  for (const std::vector<Primitive>* list : {&primitives(), &queries()}) {
    for (const Primitive& primitive : *list) {
      const std::span<const Parameter> parameters = primitive.parameters;
      text += stub("Kernel", primitive, parameters);
      if (parameters.empty() || !names_statement(parameters.front().kind)) continue;
      // A handle is the first argument, or for a search the place to look in.
      const bool searches = parameters.back().name == "within";
      const bool keeps_first = parameters.front().passing == Parameter::Passing::Rest;
      text += stub("Handle", primitive,
                   searches ? parameters.first(1) : parameters.subspan(keeps_first ? 0 : 1));
    }
  }
  return text;
}

}  // namespace lw::rewrites
