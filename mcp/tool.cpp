#include "mcp/tool.h"

#include <fmt/core.h>

#include "support/diagnostic.h"

namespace lw::mcp {
namespace {

bool has_type(const Json& value, const Json& type) {
  if (type.is_array())
    return std::ranges::any_of(type, [&](const Json& each) { return has_type(value, each); });
  return type == "integer" ? value.is_number_integer() : type == value.type_name();
}

bool fits(const Json& value, const Json& schema) {
  if (schema.contains("type") && !has_type(value, schema["type"])) return false;
  if (schema.contains("enum") && std::ranges::count(schema["enum"], value) == 0) return false;
  if (schema.contains("minimum") && value < schema["minimum"]) return false;
  // A child's arguments would end there.
  if (value.is_string()) return value.get<std::string>().find('\0') == std::string::npos;
  const char* inner = value.is_array() ? "items" : "additionalProperties";
  return !value.is_structured() || !schema.contains(inner) ||
         std::ranges::all_of(value, [&](const Json& item) { return fits(item, schema[inner]); });
}

}  // namespace

Tool& Tool::takes(const std::string& argument, Json schema, const std::string& meaning) {
  required.push_back(argument);
  return may_take(argument, std::move(schema), meaning);
}

Tool& Tool::may_take(const std::string& argument, Json schema, const std::string& meaning) {
  schema["description"] = meaning;
  properties[argument] = std::move(schema);
  return *this;
}

Json Tool::describe() const {
  return {{"name", name},
          {"description", description},
          {"inputSchema",
           {{"type", "object"},
            {"properties", properties},
            {"required", required},
            {"additionalProperties", false}}},
          {"annotations", {{"readOnlyHint", is_read_only}, {"openWorldHint", false}}}};
}

void Tool::check(const Json& arguments) const {
  for (const auto& [argument, value] : arguments.items()) {
    if (!properties.contains(argument)) {
      std::string known;
      for (const auto& property : properties.items()) known += ' ' + property.key();
      fail(Problem::BadInput, fmt::format("'{}' has no argument '{}'; it takes{}", name, argument,
                                          known.empty() ? " none" : known));
    }
    if (!fits(value, properties[argument])) {
      fail(Problem::BadInput,
           fmt::format("'{}' must fit the schema {}", argument, one_line(properties[argument])));
    }
  }
  for (const std::string& argument : required) {
    if (!arguments.contains(argument))
      fail(Problem::BadInput, fmt::format("'{}' needs the argument '{}'", name, argument));
  }
}

Json of_type(const Json& type) { return {{"type", type}}; }

Json list_of(const Json& items) { return {{"type", "array"}, {"items", items}}; }

std::string one_line(const Json& data) {
  return data.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace lw::mcp
