// Every primitive, described once for the Lua binding, the trace and the reference.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rewrites/value.h"

namespace lw::rewrites {

class Rewrite;
class Arguments;

enum class Kind : std::uint8_t {
  Loop,       ///< A handle, a counter's name or a label.
  Statement,  ///< Those, or a pattern.
  Local,      ///< The handle of a declaration, or the name that it declares.
  Buffer,     ///< Those, or the name of an array parameter.
  Pattern,    ///< A handle or a selector that may name any number of statements.
  Name,       ///< An identifier.
  Text,       ///< A string; a number is taken as its digits.
  Integer,
  Integers,
  Number,
};

struct Parameter {
  enum class Passing : std::uint8_t {
    Position,
    Rest,    ///< Takes all the remaining positional arguments, as a list.
    Option,  ///< Given by name in a last table, or left out.
  };
  std::string name;
  Kind kind;
  std::string summary;
  Passing passing = Passing::Position;
};

struct Primitive {
  std::string name;
  List (*apply)(Rewrite&, const Arguments&);
  std::string summary;
  std::vector<Parameter> parameters;
  std::string results;  ///< In words; empty if there are none.

  Primitive& param(std::string called, Kind kind, std::string meaning);
  Primitive& rest(std::string called, Kind kind, std::string meaning);
  Primitive& option(std::string called, Kind kind, std::string meaning);
  Primitive& returns(std::string meaning);
};

const std::vector<Primitive>& primitives();

/// "loop", "list of integers" and so on.
std::string_view name(Kind kind);
/// Such as "k:split(loop, factor, {tail=, outer=, inner=})".
std::string signature(const Primitive& primitive);
/// The reference page, in Markdown.
std::string reference();

}  // namespace lw::rewrites
