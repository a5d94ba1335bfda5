#include "engine/binding.h"

#include <fmt/core.h>
#include <lauxlib.h>
#include <lua.h>

#include "engine/lua_values.h"
#include "rewrites/queries.h"

namespace lw::engine {
namespace {

using rewrites::Value;

std::size_t receiver(lua_State* state, const std::string& method) {
  const Reference* kernel = as_reference(state, 1, kKernelType);
  if (kernel == nullptr)
    fail(Problem::BadInput,
         fmt::format("'{0}' is called on a kernel, with a colon: k:{0}(...)", method));
  return kernel->kernel;
}

/// For each element type, the first memory that holds it.
Value describe(const ir::Target& target) {
  rewrites::Options vectors;
  for (const auto& memory : target.memories) {
    for (const ir::RegisterType& row : memory->types) {
      const rewrites::Options fields = {{"memory", {memory->name}},
                                        {"lanes", {std::int64_t{row.lanes}}},
                                        {"registers", {std::int64_t{memory->registers}}}};
      vectors.try_emplace(std::string(ir::name(row.element)), Value{fields});
    }
  }
  return {rewrites::Options{{"name", {target.name}}, {"vectors", {vectors}}}};
}

/// Gives a handle's kernel, and a number that orders handles by age.
int identify(lua_State* state) {
  const Reference* handle = as_reference(state, 1, kHandleType);
  if (handle == nullptr) return 0;
  push_reference(state, {handle->kernel, 0});
  lua_pushinteger(state, static_cast<lua_Integer>(handle->kernel << 32U | handle->id));
  return 2;
}

}  // namespace

Binding::Binding(Sandbox& sandbox, const frontend::TranslationUnit& unit, const ir::Target& target,
                 checker::Solver& solver)
    : sandbox_(sandbox), unit_(unit), target_(target), solver_(solver) {
  lua_State* state = sandbox.state();
  sandbox.push([this](lua_State* lua) { return open_kernel(lua); });
  lua_setglobal(state, "kernel");
  push_value(state, describe(target), 0);
  lua_setglobal(state, "target");

  // The start-up file takes this table, and removes the global.
  lua_newtable(state);
  luaL_newmetatable(state, kKernelType);
  lua_setfield(state, -2, "kernel_metatable");
  luaL_newmetatable(state, kHandleType);
  lua_setfield(state, -2, "handle_metatable");
  lua_pushcfunction(state, identify);
  lua_setfield(state, -2, "identify");
  define_methods();
  lua_setfield(state, -2, "methods");
  lua_setglobal(state, "core");
}

void Binding::define_methods() {
  lua_State* state = sandbox_.state();
  lua_newtable(state);
  for (const bool is_query : {false, true}) {
    for (const rewrites::Primitive& primitive :
         is_query ? rewrites::queries() : rewrites::primitives()) {
      sandbox_.push(
          [this, &primitive, is_query](lua_State* lua) { return call(lua, primitive, is_query); },
          is_query ? "" : primitive.name);
      lua_setfield(state, -2, primitive.name.c_str());
    }
  }
  sandbox_.push([this](lua_State* lua) { return attempt(lua); });
  lua_setfield(state, -2, "try");
}

int Binding::open_kernel(lua_State* state) {
  if (lua_type(state, 1) != LUA_TSTRING)
    fail(Problem::BadInput, "kernel needs the name of a function");
  const std::string name = lua_tostring(state, 1);
  ir::Kernel kernel = unit_.read(name);
  std::size_t position = 0;
  while (position < kernels_.size() &&
         kernels_[position].schedule.kernel().where.begin != kernel.where.begin)
    ++position;
  if (position == kernels_.size())
    kernels_.push_back({name, rewrites::Schedule(std::move(kernel), target_, solver_)});
  push_reference(state, {position, 0});
  return 1;
}

int Binding::call(lua_State* state, const rewrites::Primitive& primitive, bool is_query) {
  const std::size_t kernel = receiver(state, primitive.name);
  rewrites::List arguments;
  for (int i = 2; i <= lua_gettop(state); ++i) arguments.push_back(read_value(state, i, kernel));
  rewrites::Schedule& schedule = kernels_[kernel].schedule;
  const rewrites::List results = is_query ? schedule.ask(primitive, std::move(arguments))
                                          : schedule.apply(primitive, std::move(arguments));
  for (const Value& result : results) push_value(state, result, kernel);
  return static_cast<int>(results.size());
}

int Binding::attempt(lua_State* state) {
  receiver(state, "try");
  if (lua_type(state, 2) != LUA_TFUNCTION)
    fail(Problem::BadInput, "try needs a function: k:try(function() ... end)");
  std::vector<rewrites::Schedule::State> saved;
  saved.reserve(kernels_.size());
  for (const OpenKernel& kernel : kernels_) saved.push_back(kernel.schedule.state());
  try {
    sandbox_.call(lua_gettop(state) - 2);
  } catch (const Failure& failure) {
    if (!is_refusal(failure.diagnostic.problem)) throw;
    for (std::size_t i = 0; i < kernels_.size(); ++i) {
      rewrites::Schedule& schedule = kernels_[i].schedule;
      schedule.restore(i < saved.size() ? saved[i] : schedule.first_state());
    }
    lua_pushboolean(state, 0);
    lua_pushstring(state, failure.diagnostic.message.c_str());
    return 2;
  }
  lua_pushboolean(state, 1);
  lua_replace(state, 1);
  return lua_gettop(state);
}

}  // namespace lw::engine
