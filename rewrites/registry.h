// Every primitive, described once for the Lua binding, the trace and the reference.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "rewrites/value.h"

namespace lw::rewrites {

class Rewrite;
class Arguments;

struct Parameter {
  std::string name;
  std::string type;  ///< For people and editors: "loop", "integer", "string[]".
  std::string summary;
  bool is_option = false;  ///< Given by name, in a last table; may be left out.
  bool is_rest = false;    ///< Takes all the remaining arguments, as a list.
};

struct Primitive {
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  std::string returns;  ///< What the results are, in words; empty if there are none.
  std::function<std::vector<Value>(Rewrite&, const Arguments&)> apply;
};

const std::vector<Primitive>& primitives();

/// Such as "k:split(loop, factor, {tail=, outer=, inner=})".
std::string signature(const Primitive& primitive);
/// The reference page, in Markdown.
std::string reference();

}  // namespace lw::rewrites
