#include "rewrites/registry.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "rewrites/primitives/all.h"
#include "rewrites/queries.h"

namespace lw::rewrites {

const std::vector<Primitive>& primitives() {
  // clang-format off
  static const std::vector<Primitive> all = {
      allow_primitive(),
      assume_primitive(),
      disjoint_primitive(),
      range_primitive(),
      shape_primitive(),
      split_primitive(),
      reorder_primitive(),
      fission_primitive(),
      fuse_primitive(),
      fuse_online_primitive(),
      reindex_primitive(),
      cut_primitive(),
      widen_primitive(),
      join_primitive(),
      collapse_primitive(),
      unswitch_primitive(),
      add_loop_primitive(),
      recompute_primitive(),
      unroll_primitive(),
      pad_primitive(),
      specialize_primitive(),
      hoist_primitive(),
      bind_primitive(),
      swap_primitive(),
      remove_primitive(),
      substitute_primitive(),
      reuse_primitive(),
      unroll_buffer_primitive(),
      set_precision_primitive(),
      prefetch_primitive(),
      inline_primitive(),
      outline_primitive(),
      stage_primitive(),
      layout_primitive(),
      expand_primitive(),
      move_primitive(),
      set_memory_primitive(),
      replace_primitive(),
      insert_primitive(),
      parallelize_primitive(),
      distribute_primitive(),
      partial_primitive(),
      if_to_select_primitive(),
      screen_primitive(),
      rewrite_primitive(),
      reduce_lanes_primitive(),
      reroll_primitive(),
      absorb_primitive(),
      stack_primitive(),
      combine_primitive(),
  };
  // clang-format on
  return all;
}

Primitive& Primitive::param(std::string called, Kind kind, std::string meaning) {
  parameters.push_back({std::move(called), kind, std::move(meaning)});
  return *this;
}

Primitive& Primitive::rest(std::string called, Kind kind, std::string meaning) {
  param(std::move(called), kind, std::move(meaning)).parameters.back().passing =
      Parameter::Passing::Rest;
  return *this;
}

Primitive& Primitive::option(std::string called, Kind kind, std::string meaning) {
  param(std::move(called), kind, std::move(meaning)).parameters.back().passing =
      Parameter::Passing::Option;
  return *this;
}

Primitive& Primitive::returns(std::string meaning) {
  results = std::move(meaning);
  return *this;
}

std::string_view name(Kind kind) {
  constexpr std::array<std::string_view, 10> kNames = {
      "loop", "statement", "local",   "buffer",           "pattern",
      "name", "string",    "integer", "list of integers", "number"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string signature(const Primitive& primitive) {
  std::vector<std::string> parts;
  std::vector<std::string> options;
  for (const Parameter& parameter : primitive.parameters) {
    switch (parameter.passing) {
      case Parameter::Passing::Position: parts.push_back(parameter.name); break;
      case Parameter::Passing::Rest: parts.push_back(parameter.name + ", ..."); break;
      case Parameter::Passing::Option: options.push_back(parameter.name + "="); break;
    }
  }
  if (!options.empty()) parts.push_back(fmt::format("{{{}}}", fmt::join(options, ", ")));
  return fmt::format("k:{}({})", primitive.name, fmt::join(parts, ", "));
}

std::string reference() {
  std::string page =
      "# Primitives\n\n"
      "The checked steps that every schedule is made of. [Schedules](schedules.md) says how to "
      "name\n"
      "loops, statements and buffers, and lists the library built on these.\n"
      "`loopwright reference` prints this page.\n";
  for (const Primitive& primitive : primitives()) {
    page +=
        fmt::format("\n## {}\n\n`{}`\n\n{}\n\n| Argument | Kind | Meaning |\n| --- | --- | --- |\n",
                    primitive.name, signature(primitive), primitive.summary);
    for (const Parameter& parameter : primitive.parameters) {
      page += fmt::format("| `{}` | {} | {} |\n", parameter.name, name(parameter.kind),
                          parameter.summary);
    }
    if (!primitive.results.empty()) page += fmt::format("\nReturns {}.\n", primitive.results);
  }
  page +=
      "\n# Queries\n\nThese change nothing. An expression is a table with `text`, `type`, the "
      "enclosing `loops` that it\ndepends on and, for an element, its `buffer` and `memory`. An "
      "operation has an `op` (`\"+\"`,\n`\"min\"`, `\"?\"`, `\"cast\"`), and `parts` lists its "
      "operands or an element's subscripts.\n\n| "
      "Call | Gives |\n| --- | --- |\n";
  for (const Primitive& query : queries())
    page += fmt::format("| `{}` | {} |\n", signature(query), query.summary);
  return page;
}

}  // namespace lw::rewrites
