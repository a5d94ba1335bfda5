// A primitive's arguments, checked against its descriptor.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "rewrites/registry.h"

namespace lw::rewrites {

class Arguments {
 public:
  /// Turns a handle or a selector into the handle of a live statement of that kind.
  using Resolver = std::function<Handle(const Value&, Kind)>;

  /// A wrong number or kind of arguments is bad input.
  Arguments(const Primitive& primitive, List given, const Resolver& resolve);

  /// Nil for an option that was left out.
  const Value& operator[](const std::string& name) const { return values_.at(name); }
  bool has(const std::string& name) const { return !(*this)[name].is_nil(); }
  std::int64_t integer(const std::string& name) const {
    return std::get<std::int64_t>((*this)[name].data);
  }
  double number(const std::string& name) const { return std::get<double>((*this)[name].data); }
  const List& list(const std::string& name) const { return std::get<List>((*this)[name].data); }
  std::string text(const std::string& name, const std::string& fallback = "") const;
  /// The items of a list of strings, or of integers; none if it was left out.
  std::vector<std::string> texts(const std::string& name) const;
  std::vector<std::int64_t> integers(const std::string& name) const;

 private:
  Options values_;
};

}  // namespace lw::rewrites
