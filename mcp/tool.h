// What an agent can call.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <string>

namespace lw::mcp {

using Json = nlohmann::ordered_json;

struct Tool {
  std::string name;
  std::string description;
  /// Gives an object, with an `error` if it failed; or throws a `Failure`.
  std::function<Json(const Json& arguments)> run;
  bool is_read_only = false;
  Json properties = Json::object();
  std::vector<std::string> required;

  /// `schema` may use `type`, `enum`, `minimum`, `items` and `additionalProperties`.
  Tool& takes(const std::string& argument, Json schema, const std::string& meaning);
  Tool& may_take(const std::string& argument, Json schema, const std::string& meaning);

  /// Its entry in the list of tools.
  Json describe() const;
  /// Arguments that do not fit the schema are bad input.
  void check(const Json& arguments) const;
};

Json of_type(const Json& type);
Json list_of(const Json& items);
/// Bytes that are not UTF-8 become U+FFFD.
std::string one_line(const Json& data);

}  // namespace lw::mcp
