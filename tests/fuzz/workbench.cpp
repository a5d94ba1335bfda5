#include "tests/fuzz/workbench.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <lauxlib.h>
#include <lua.h>

#include "engine/home.h"
#include "engine/lua_values.h"
#include "rewrites/selector.h"
#include "support/overloaded.h"

namespace lw::fuzz {
namespace {

using rewrites::Kind;
using rewrites::List;
using rewrites::Options;
using rewrites::Value;

List call_global(engine::Sandbox& sandbox, const char* function, const List& arguments) {
  lua_State* state = sandbox.state();
  lua_settop(state, 0);
  lua_getglobal(state, function);
  for (const Value& argument : arguments) engine::push_value(state, argument, 0);
  sandbox.call(static_cast<int>(arguments.size()));
  List results;
  for (int i = 1; i <= lua_gettop(state); ++i) results.push_back(engine::read_value(state, i, 0));
  return results;
}

/// Each primitive's parameters, so that moves.lua can draw arguments for any of them.
Value registry() {
  Options all;
  for (const rewrites::Primitive& primitive : rewrites::primitives()) {
    List parameters;
    for (const rewrites::Parameter& parameter : primitive.parameters) {
      const bool is_option = parameter.passing == rewrites::Parameter::Passing::Option;
      parameters.push_back({Options{{"name", {parameter.name}},
                                    {"kind", {std::string(rewrites::name(parameter.kind))}},
                                    {"is_option", {is_option}}}});
    }
    all[primitive.name] = {std::move(parameters)};
  }
  return {std::move(all)};
}

std::string literal(const Value& value, const ir::Block& body);

std::string literals(const List& items, const ir::Block& body) {
  std::vector<std::string> parts;
  for (const Value& item : items) parts.push_back(literal(item, body));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string literal(const Value& value, const ir::Block& body) {
  return std::visit(Overloaded{
                        [](std::monostate) { return std::string("nil"); },
                        [](const std::string& text) { return '"' + text + '"'; },
                        [&](rewrites::Handle handle) {
                          const ir::Stmt stmt = ir::locate(body, handle.id).value().stmt();
                          if (ir::as<ir::Alloc>(stmt) != nullptr)
                            return fmt::format("k:declaration(\"{}\")",
                                               selector_for(body, stmt, Kind::Local));
                          return '"' + selector_for(body, stmt, Kind::Statement) + '"';
                        },
                        [&](const List& items) { return "{" + literals(items, body) + "}"; },
                        [&](const Options& options) {
                          std::vector<std::string> parts;
                          for (const auto& [name, option] : options)
                            parts.push_back(name + " = " + literal(option, body));
                          return fmt::format("{{{}}}", fmt::join(parts, ", "));
                        },
                        [](auto number) { return fmt::format("{}", number); },
                    },
                    value.data);
}

}  // namespace

std::string Move::text() const { return fmt::format("k:{}({})", name, literals(arguments, body)); }

std::string kernel_name(std::int64_t seed) { return fmt::format("f{}", seed); }

std::vector<std::string> draw_kernels(std::int64_t first_seed, std::size_t count) {
  engine::Sandbox sandbox(LW_FUZZ_DIR, engine::home_folder("scripts"));
  sandbox.run_script(LW_FUZZ_DIR "/kernels.lua");
  std::vector<std::string> kernels;
  for (std::int64_t seed = first_seed; kernels.size() < count; ++seed) {
    const List text = call_global(sandbox, "draw_kernel", {{seed}, {kernel_name(seed)}});
    kernels.push_back(std::get<std::string>(text.at(0).data));
  }
  return kernels;
}

std::shared_ptr<const SourceFile> source_file(const std::string& functions) {
  std::string includes;
  if (functions.find("std::") != std::string::npos) includes = "#include <algorithm>\n";
  if (functions.find("INFINITY") != std::string::npos) includes += "#include <cmath>\n";
  return std::make_shared<SourceFile>(
      SourceFile{"kernel.cpp", includes + (includes.empty() ? "" : "\n") + functions});
}

Workbench::Workbench(const frontend::TranslationUnit& unit, const std::string& name,
                     const ir::Target& target, checker::Solver& solver)
    : sandbox_(LW_FUZZ_DIR, engine::home_folder("scripts")),
      binding_(sandbox_, unit, target, solver) {
  sandbox_.run_library("loopwright/start.lua");
  sandbox_.run_script(LW_FUZZ_DIR "/walk.lua");
  call("open", {{name}, registry()});
}

List Workbench::call(const char* function, const List& arguments) {
  return call_global(sandbox_, function, arguments);
}

void Workbench::seed(std::int64_t seed) { call("seed", {{seed}}); }

std::optional<Move> Workbench::draw(const std::string& previous, bool has_changed) {
  List drawn = call("draw", {{previous}, {has_changed}});
  if (drawn.empty()) return std::nullopt;
  std::string name = std::get<std::string>(drawn.front().data);
  drawn.erase(drawn.begin());
  return Move{std::move(name), std::move(drawn), schedule().kernel().body};
}

void Workbench::play(const Move& move) {
  List arguments = move.arguments;
  arguments.insert(arguments.begin(), {move.name});
  call("play", arguments);
}

void Workbench::play(const std::string& line) {
  lua_settop(sandbox_.state(), 0);
  if (luaL_loadstring(sandbox_.state(), line.c_str()) != LUA_OK)
    fail(Problem::Internal, "this move is not Lua: " + line);
  sandbox_.call(0);
}

}  // namespace lw::fuzz
