#include <fmt/format.h>
#include <fmt/ranges.h>

#include "mcp/toolbox.h"
#include "rewrites/queries.h"
#include "support/diagnostic.h"

namespace lw::mcp {
namespace {

using rewrites::Kind;
using Passing = rewrites::Parameter::Passing;

Json schema_of(Kind kind) {
  switch (kind) {
    case Kind::Integer: return of_type("integer");
    case Kind::Integers: return list_of(of_type("integer"));
    case Kind::Number: return of_type("number");
    case Kind::Text: return of_type(Json::array({"string", "integer"}));
    default: return of_type("string");
  }
}

std::string_view hint_for(Kind kind) {
  switch (kind) {
    case Kind::Loop: return R"( (a loop: "i", "j#2" or "@h1"))";
    case Kind::Statement:
    case Kind::Pattern: return R"( (a loop, a handle, or a pattern such as "t[_] = _"))";
    default: return "";
  }
}

std::string call_of(const std::string& name, const Json& arguments) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (name.empty() || !std::ranges::all_of(name, is_plain))
    fail(Problem::BadInput, fmt::format("'{}' is not the name of an operator", name));
  std::vector<std::string> literals;
  for (const Json& argument : arguments) literals.push_back(to_lua(argument));
  return fmt::format("k:{}({})", name, fmt::join(literals, ", "));
}

/// From named arguments to those of the Lua call.
Json in_order(const rewrites::Primitive& primitive, const Json& arguments) {
  Json ordered = Json::array();
  Json options = Json::object();
  for (const rewrites::Parameter& parameter : primitive.parameters) {
    if (!arguments.contains(parameter.name)) continue;
    const Json& value = arguments[parameter.name];
    switch (parameter.passing) {
      case Passing::Position: ordered.push_back(value); break;
      case Passing::Rest: ordered.insert(ordered.end(), value.begin(), value.end()); break;
      case Passing::Option: options[parameter.name] = value; break;
    }
  }
  if (!options.empty()) ordered.push_back(options);
  return ordered;
}

Tool tool_for(const rewrites::Primitive& primitive, Draft& draft) {
  Tool tool{
      primitive.name,
      primitive.summary + (primitive.results.empty() ? "" : " Returns " + primitive.results + '.'),
      [&](const Json& arguments) {
        return draft.take_step(call_of(primitive.name, in_order(primitive, arguments)));
      }};
  for (const rewrites::Parameter& parameter : primitive.parameters) {
    const Json schema = schema_of(parameter.kind);
    const std::string meaning = parameter.summary + std::string(hint_for(parameter.kind));
    switch (parameter.passing) {
      case Passing::Position: tool.takes(parameter.name, schema, meaning); break;
      case Passing::Rest: tool.takes(parameter.name, list_of(schema), meaning); break;
      case Passing::Option: tool.may_take(parameter.name, schema, meaning); break;
    }
  }
  return tool;
}

constexpr const char* kArguments =
    R"(Those of the Lua call, in order; an object is a table of options, and "@h1" a handle)";

Tool query_tool(Draft& draft) {
  std::string description =
      "Ask about the kernel as it is now. A query that gives handles counts as a step.";
  Json names = Json::array();
  for (const rewrites::Primitive& query : rewrites::queries()) {
    names.push_back(query.name);
    description += fmt::format("\n{}: {}", rewrites::signature(query), query.summary);
  }
  return Tool{"query", description,
              [&](const Json& given) {
                return draft.ask(call_of(given["name"], given.value("arguments", Json::array())));
              }}
      .takes("name", {{"type", "string"}, {"enum", names}}, "The query")
      .may_take("arguments", list_of(Json::object()), kArguments);
}

}  // namespace

std::vector<Tool> step_tools(Draft& draft) {
  std::vector<Tool> tools = {
      Tool{"operator",
           "Take a step from the library, such as tile, vectorize, pack, register_tile, "
           "unroll_and_jam, compute_at or fuse_stages. These do the most for the least; the "
           "manual's page 'schedules' has them all.",
           [&](const Json& given) {
             return draft.take_step(
                 call_of(given["name"], given.value("arguments", Json::array())));
           }}
          .takes("name", of_type("string"), "The operator")
          .may_take("arguments", list_of(Json::object()), kArguments),
      Tool{"lua",
           "Append Lua to the script, as one step. It sees the kernel as k, the handle \"@h1\" as "
           "h1, and its own locals later are \"@name\". Use it for comments, for several steps at "
           "once, and for steps that are only valid together.",
           [&](const Json& given) { return draft.append(given["code"]); }}
          .takes("code", of_type("string"), "Lua 5.4"),
      query_tool(draft)};
  for (const rewrites::Primitive& primitive : rewrites::primitives())
    tools.push_back(tool_for(primitive, draft));
  return tools;
}

}  // namespace lw::mcp
