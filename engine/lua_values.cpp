#include "engine/lua_values.h"

#include <fmt/core.h>
#include <lauxlib.h>
#include <lua.h>

#include "support/diagnostic.h"
#include "support/overloaded.h"

namespace lw::engine {
namespace {

using rewrites::Value;

constexpr int kDeepestTable = 4;
constexpr lua_Unsigned kLongestList = 1000;

Value read_at_depth(lua_State* state, int index, std::size_t kernel, int depth);

Value read_table(lua_State* state, int index, std::size_t kernel, int depth) {
  if (depth == kDeepestTable || lua_rawlen(state, index) > kLongestList)
    fail(Problem::BadInput, "this table is too deep or too long for an argument");
  luaL_checkstack(state, 3, nullptr);
  rewrites::List list(lua_rawlen(state, index));
  rewrites::Options options;
  for (lua_pushnil(state); lua_next(state, index) != 0; lua_pop(state, 1)) {
    const lua_Integer position = lua_isinteger(state, -2) != 0 ? lua_tointeger(state, -2) : 0;
    const bool is_item = position >= 1 && position <= static_cast<lua_Integer>(list.size());
    if (!is_item && (lua_type(state, -2) != LUA_TSTRING || !list.empty()))
      fail(Problem::BadInput, "a table must be either a list or named options");
    (is_item ? list[static_cast<std::size_t>(position - 1)] : options[lua_tostring(state, -2)]) =
        read_at_depth(state, lua_gettop(state), kernel, depth + 1);
  }
  return options.empty() ? Value{std::move(list)} : Value{std::move(options)};
}

Value read_at_depth(lua_State* state, int index, std::size_t kernel, int depth) {
  switch (lua_type(state, index)) {
    case LUA_TNIL: return {};
    case LUA_TBOOLEAN: return {lua_toboolean(state, index) != 0};
    case LUA_TNUMBER:
      if (lua_isinteger(state, index) != 0)
        return {static_cast<std::int64_t>(lua_tointeger(state, index))};
      return {lua_tonumber(state, index)};
    case LUA_TSTRING: return {std::string(lua_tostring(state, index), lua_rawlen(state, index))};
    case LUA_TTABLE: return read_table(state, index, kernel, depth);
    default: break;
  }
  const Reference* handle = as_reference(state, index, kHandleType);
  if (handle == nullptr)
    fail(Problem::BadInput, fmt::format("a {} cannot be an argument here",
                                        as_reference(state, index, kKernelType) != nullptr
                                            ? "kernel"
                                            : luaL_typename(state, index)));
  if (handle->kernel != kernel) fail(Problem::BadInput, "this handle belongs to another kernel");
  return {rewrites::Handle{handle->id}};
}

}  // namespace

void push_reference(lua_State* state, Reference reference) {
  luaL_getsubtable(state, LUA_REGISTRYINDEX, "loopwright.references");
  const auto key = static_cast<lua_Integer>(reference.kernel << 32U | reference.id);
  if (lua_rawgeti(state, -1, key) == LUA_TNIL) {
    lua_pop(state, 1);
    new (lua_newuserdatauv(state, sizeof(Reference), 0)) Reference(reference);
    luaL_setmetatable(state, reference.id == 0 ? kKernelType : kHandleType);
    lua_pushvalue(state, -1);
    lua_rawseti(state, -3, key);
  }
  lua_remove(state, -2);
}

const Reference* as_reference(lua_State* state, int index, const char* type) {
  return static_cast<const Reference*>(luaL_testudata(state, index, type));
}

void push_value(lua_State* state, const Value& value, std::size_t kernel) {
  luaL_checkstack(state, 4, nullptr);
  std::visit(Overloaded{
                 [&](std::monostate) { lua_pushnil(state); },
                 [&](bool truth) { lua_pushboolean(state, truth ? 1 : 0); },
                 [&](std::int64_t number) { lua_pushinteger(state, number); },
                 [&](double number) { lua_pushnumber(state, number); },
                 [&](const std::string& text) { lua_pushlstring(state, text.data(), text.size()); },
                 [&](rewrites::Handle handle) { push_reference(state, {kernel, handle.id}); },
                 [&](const rewrites::List& list) {
                   lua_newtable(state);
                   lua_Integer position = 0;
                   for (const Value& item : list) {
                     push_value(state, item, kernel);
                     lua_rawseti(state, -2, ++position);
                   }
                 },
                 [&](const rewrites::Options& fields) {
                   lua_newtable(state);
                   for (const auto& [name, field] : fields) {
                     push_value(state, field, kernel);
                     lua_setfield(state, -2, name.c_str());
                   }
                 },
             },
             value.data);
}

Value read_value(lua_State* state, int index, std::size_t kernel) {
  return read_at_depth(state, lua_absindex(state, index), kernel, 0);
}

}  // namespace lw::engine
