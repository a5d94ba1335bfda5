#include "rewrites/arguments.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "rewrites/tokens.h"
#include "support/diagnostic.h"

namespace lw::rewrites {
namespace {

constexpr std::size_t kLongestText = 20000;

[[noreturn]] void misuse(const Primitive& primitive, const std::string& message) {
  throw Failure({.problem = Problem::BadInput,
                 .message = message,
                 .help = "the call is " + signature(primitive)});
}

/// Lua's `16 / 2` is a float, and is meant as a whole number.
std::optional<std::int64_t> whole_number(const Value& value) {
  if (const auto* integer = value.as<std::int64_t>()) return *integer;
  const auto* real = value.as<double>();
  if (real == nullptr || std::trunc(*real) != *real || std::abs(*real) > 0x1p53)
    return std::nullopt;
  return static_cast<std::int64_t>(*real);
}

/// Nil if the value is not of the kind.
Value converted(const Value& value, Kind kind, const Arguments::Resolver& resolve) {
  const auto* text = value.as<std::string>();
  const auto whole = whole_number(value);
  if (text != nullptr && text->size() > kLongestText) return {};
  switch (kind) {
    case Kind::Buffer:
      if (text != nullptr) return value;
      return value.as<Handle>() != nullptr ? Value{resolve(value, Kind::Local)} : Value{};
    case Kind::Loop:
    case Kind::Statement:
    case Kind::Local:
      return text != nullptr || value.as<Handle>() != nullptr ? Value{resolve(value, kind)}
                                                              : Value{};
    case Kind::Pattern: return text != nullptr || value.as<Handle>() != nullptr ? value : Value{};
    case Kind::Name: return text != nullptr && is_path(*text) ? value : Value{};
    case Kind::Text:
      if (whole) return {std::to_string(*whole)};
      return text != nullptr ? value : Value{};
    case Kind::Integer: return whole ? Value{*whole} : Value{};
    case Kind::Number:
      if (const auto* integer = value.as<std::int64_t>()) return {static_cast<double>(*integer)};
      return value.as<double>() != nullptr ? value : Value{};
    case Kind::Integers: break;
  }
  if (value.as<List>() == nullptr) return {};
  List items;
  for (const Value& item : *value.as<List>())
    items.push_back(converted(item, Kind::Integer, resolve));
  return std::ranges::any_of(items, &Value::is_nil) ? Value{} : Value{std::move(items)};
}

/// Takes the table of options off the end of `given`.
Options take_options(const Primitive& primitive, List& given) {
  while (!given.empty() && given.back().is_nil()) given.pop_back();
  if (given.empty()) return {};
  const auto* list = given.back().as<List>();
  const auto* table = given.back().as<Options>();
  if (table == nullptr && (list == nullptr || !list->empty())) return {};
  Options options = table != nullptr ? *table : Options();
  given.pop_back();
  for (const auto& option : options) {
    const auto found = std::ranges::find(primitive.parameters, option.first, &Parameter::name);
    if (found == primitive.parameters.end() || found->passing != Parameter::Passing::Option) {
      misuse(primitive, fmt::format("{} has no option '{}'", primitive.name, option.first));
    }
  }
  return options;
}

}  // namespace

Arguments::Arguments(const Primitive& primitive, List given, const Resolver& resolve) {
  Options options = take_options(primitive, given);
  std::size_t next = 0;
  for (const Parameter& parameter : primitive.parameters) {
    const auto check = [&](const Value& value) {
      Value result = converted(value, parameter.kind, resolve);
      if (result.is_nil()) {
        misuse(primitive, fmt::format("{} needs {} {} for '{}'", primitive.name,
                                      parameter.kind == Kind::Integer ? "an" : "a",
                                      name(parameter.kind), parameter.name));
      }
      return result;
    };
    Value& value = values_[parameter.name];
    if (parameter.passing == Parameter::Passing::Option) {
      if (options.contains(parameter.name)) value = check(options[parameter.name]);
      continue;
    }
    value = check(next < given.size() ? given[next++] : Value{});
    if (parameter.passing == Parameter::Passing::Position) continue;
    List rest = {value};
    while (next < given.size()) rest.push_back(check(given[next++]));
    value = {std::move(rest)};
  }
  if (next < given.size())
    misuse(primitive, fmt::format("too many arguments for {}", primitive.name));
}

std::string Arguments::text(const std::string& name, const std::string& fallback) const {
  return has(name) ? std::get<std::string>((*this)[name].data) : fallback;
}

std::vector<std::string> Arguments::texts(const std::string& name) const {
  std::vector<std::string> items;
  for (const Value& item : list(name)) items.push_back(std::get<std::string>(item.data));
  return items;
}

std::vector<std::int64_t> Arguments::integers(const std::string& name) const {
  std::vector<std::int64_t> items;
  if (!has(name)) return items;
  for (const Value& item : list(name)) items.push_back(std::get<std::int64_t>(item.data));
  return items;
}

}  // namespace lw::rewrites
