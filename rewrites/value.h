// What scripts pass to primitives and get back.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "ir/stmt.h"

namespace lw::rewrites {

struct Handle {
  ir::StmtId id = 0;
};

struct Value;
using List = std::vector<Value>;
using Options = std::map<std::string, Value>;

struct Value {
  std::variant<std::monostate, bool, std::int64_t, double, std::string, Handle, List, Options> data;

  template <class T>
  const T* as() const {
    return std::get_if<T>(&data);
  }
  bool is_nil() const { return as<std::monostate>() != nullptr; }
};

}  // namespace lw::rewrites
