#include "engine/sandbox.h"

#include <fmt/core.h>
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <regex>

#include "support/files.h"
#include "support/read_log.h"

namespace lw::engine {
namespace {

constexpr std::size_t kMostBytes = std::size_t{256} << 20;
constexpr int kInstructionsPerTick = 1000;
constexpr std::size_t kMostTicks = 100000;
/// What a call into the tool counts for, so that an endless loop of them ends soon too.
constexpr std::size_t kCallsPerTick = 4;
constexpr const char* kErrorType = "loopwright.error";
constexpr const char* kModules = "loopwright.modules";

void push_error(lua_State* state, Diagnostic diagnostic) {
  new (lua_newuserdatauv(state, sizeof(Diagnostic), 0)) Diagnostic(std::move(diagnostic));
  luaL_setmetatable(state, kErrorType);
}

Diagnostic* as_error(lua_State* state, int index) {
  return static_cast<Diagnostic*>(luaL_testudata(state, index, kErrorType));
}

void define_error_type(lua_State* state) {
  constexpr std::array<luaL_Reg, 3> kMethods = {{
      {"__gc",
       [](lua_State* lua) {
         std::destroy_at(as_error(lua, 1));
         return 0;
       }},
      {"__tostring",
       [](lua_State* lua) {
         lua_pushstring(lua, as_error(lua, 1)->message.c_str());
         return 1;
       }},
      {nullptr, nullptr},
  }};
  luaL_newmetatable(state, kErrorType);
  luaL_setfuncs(state, kMethods.data(), 0);
  lua_pushboolean(state, 0);
  lua_setfield(state, -2, "__metatable");
  lua_pop(state, 1);
}

/// Lua's "file:line: message" as the line, or 0, and the message.
std::pair<int, std::string> parse_message(const std::string& text) {
  constexpr std::size_t kLongestPrefix = 200;
  const std::string head = text.substr(0, kLongestPrefix);
  std::smatch prefix;
  if (!std::regex_search(head, prefix, std::regex(R"(^[^\n]*?:(\d{1,9}): )"))) return {0, text};
  return {std::stoi(prefix[1]), text.substr(static_cast<std::size_t>(prefix.length()))};
}

int print(lua_State* state) {
  std::string line;
  for (int i = 1, count = lua_gettop(state); i <= count; ++i) {
    line += fmt::format("{}{}", i > 1 ? "\t" : "", luaL_tolstring(state, i, nullptr));
    lua_pop(state, 1);
  }
  fmt::print(stderr, "{}\n", line);
  return 0;
}

bool is_module_name(const std::string& name) {
  return std::regex_match(name, std::regex(R"([\w-]+([./][\w-]+)*)"));
}

}  // namespace

Sandbox::Sandbox(std::string script_folder, std::string library_folder)
    : script_folder_(std::move(script_folder)),
      library_folder_(std::move(library_folder)),
      state_(lua_newstate(allocate, this)) {
  define_error_type(state_);
  open_libraries();
  const lua_Hook limit = [](lua_State* state, lua_Debug* /*where*/) {
    if (++of(state).ticks_ < kMostTicks) return;
    // From now on every instruction fails, so that pcall cannot keep the script going.
    lua_sethook(state, lua_gethook(state), LUA_MASKCOUNT, 1);
    lua_pushstring(state, "the script has run too long; does a loop never end?");
    lua_error(state);
  };
  lua_sethook(state_, limit, LUA_MASKCOUNT, kInstructionsPerTick);
}

Sandbox::~Sandbox() { lua_close(state_); }

void Sandbox::open_libraries() {
  const std::array<luaL_Reg, 5> libraries = {{{LUA_GNAME, luaopen_base},
                                              {LUA_STRLIBNAME, luaopen_string},
                                              {LUA_TABLIBNAME, luaopen_table},
                                              {LUA_MATHLIBNAME, luaopen_math},
                                              {LUA_UTF8LIBNAME, luaopen_utf8}}};
  for (const luaL_Reg& library : libraries) {
    luaL_requiref(state_, library.name, library.func, 1);
    lua_pop(state_, 1);
  }
  for (const char* name : {"dofile", "loadfile", "load", "collectgarbage", "warn"}) {
    lua_pushnil(state_);
    lua_setglobal(state_, name);
  }
  lua_register(state_, "print", print);
  lua_newtable(state_);
  lua_setfield(state_, LUA_REGISTRYINDEX, kModules);
  push([this](lua_State* state) { return require(state); });
  lua_setglobal(state_, "require");
}

Sandbox& Sandbox::of(lua_State* state) {
  void* self = nullptr;
  lua_getallocf(state, &self);
  return *static_cast<Sandbox*>(self);
}

void* Sandbox::allocate(void* self, void* block, std::size_t old_size, std::size_t size) {
  std::size_t& bytes = static_cast<Sandbox*>(self)->bytes_;
  const std::size_t others = bytes - (block != nullptr ? old_size : 0);
  if (size > kMostBytes - others) return nullptr;
  bytes = others + size;
  if (size > 0) return std::realloc(block, size);
  std::free(block);
  return nullptr;
}

void Sandbox::push(Binding binding, const std::string& step) {
  bindings_.push_back(std::make_unique<std::pair<Binding, std::string>>(std::move(binding), step));
  lua_pushlightuserdata(state_, bindings_.back().get());
  lua_pushcclosure(state_, invoke, 1);
}

int Sandbox::invoke(lua_State* state) {
  const auto& [binding, step] =
      *static_cast<std::pair<Binding, std::string>*>(lua_touserdata(state, lua_upvalueindex(1)));
  Sandbox& self = of(state);
  if (++self.calls_ % kCallsPerTick == 0) ++self.ticks_;
  Diagnostic diagnostic;
  try {
    return binding(state);
  } catch (Failure& failure) {
    diagnostic = std::move(failure.diagnostic);
  } catch (const std::exception& error) {
    diagnostic = {.problem = Problem::Internal, .message = error.what()};
  }
  self.locate(diagnostic, step);
  push_error(state, std::move(diagnostic));
  return lua_error(state);
}

int Sandbox::on_error(lua_State* state) {
  if (as_error(state, 1) != nullptr) return 1;
  const char* text = lua_tostring(state, 1);
  Diagnostic diagnostic{
      .problem = Problem::BadInput,
      .message = text != nullptr
                     ? parse_message(text).second
                     : fmt::format("the script raised a {} as an error", luaL_typename(state, 1))};
  of(state).locate(diagnostic, "");
  push_error(state, std::move(diagnostic));
  return 1;
}

void Sandbox::locate(Diagnostic& diagnostic, const std::string& step) const {
  if (diagnostic.where) return;
  std::string library_call;
  lua_Debug frame{};
  for (int level = 0; lua_getstack(state_, level, &frame) != 0; ++level) {
    lua_getinfo(state_, "Sln", &frame);
    const auto chunk = chunks_.find(frame.source);
    if (chunk == chunks_.end()) continue;
    if (chunk->second.is_library) {
      library_call = frame.name != nullptr ? frame.name : "";
      continue;
    }
    diagnostic.where = line_of(chunk->second.file, frame.currentline);
    diagnostic.whole_line = true;
    if (!library_call.empty() && !step.empty() && library_call != step)
      diagnostic.details.push_back(fmt::format("in '{}', at its step '{}'", library_call, step));
    return;
  }
}

std::vector<SourceRange> Sandbox::user_lines() const {
  constexpr int kMostFrames = 256;
  std::vector<SourceRange> lines;
  lua_Debug frame{};
  for (int level = 0; level < kMostFrames && lua_getstack(state_, level, &frame) != 0; ++level) {
    lua_getinfo(state_, "Sl", &frame);
    const auto chunk = chunks_.find(frame.source);
    if (chunk != chunks_.end() && !chunk->second.is_library)
      lines.insert(lines.begin(), line_of(chunk->second.file, frame.currentline));
  }
  return lines;
}

void Sandbox::load(const std::shared_ptr<const SourceFile>& file, bool is_library) {
  const std::string name = "@" + file->path;
  chunks_[name] = {file, is_library};
  std::string_view text = file->text;
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  if (text.starts_with('#')) text.remove_prefix(std::min(text.find('\n'), text.size()));
  if (luaL_loadbufferx(state_, text.data(), text.size(), name.c_str(), "t") == LUA_OK) return;
  const auto [line, message] = parse_message(lua_tostring(state_, -1));
  lua_pop(state_, 1);
  throw Failure({.problem = Problem::BadInput,
                 .message = message,
                 .where = line_of(file, line),
                 .whole_line = true});
}

void Sandbox::call(int arguments) {
  const int handler = lua_gettop(state_) - arguments;
  lua_pushcfunction(state_, on_error);
  lua_insert(state_, handler);
  const int status = lua_pcall(state_, arguments, LUA_MULTRET, handler);
  lua_remove(state_, handler);
  if (status == LUA_OK) return;
  const Diagnostic* raised = as_error(state_, -1);
  Diagnostic diagnostic =
      raised != nullptr
          ? *raised
          : Diagnostic{.problem = Problem::BadInput,
                       .message = status == LUA_ERRMEM ? "the script needs too much memory"
                                                       : "the script's calls nest too deeply"};
  lua_pop(state_, 1);
  throw Failure(std::move(diagnostic));
}

void Sandbox::run_library(const std::string& name) {
  load(read_file(library_folder_ + "/" + name), true);
  call(0);
  lua_settop(state_, 0);
}

std::string Sandbox::run_script(const std::shared_ptr<const SourceFile>& file) {
  load(file, false);
  call(0);
  const bool has_text = lua_gettop(state_) > 0 && lua_type(state_, -1) == LUA_TSTRING;
  std::string result = has_text ? lua_tostring(state_, -1) : "";
  lua_settop(state_, 0);
  return result;
}

void Sandbox::run_script(const std::string& path) { run_script(read_file(path)); }

int Sandbox::require(lua_State* state) {
  constexpr std::size_t kLongestName = 200;
  const std::string name = luaL_checkstring(state, 1);
  if (name.size() > kLongestName || !is_module_name(name))
    fail(Problem::BadInput, fmt::format("'{}' is not a module name, such as 'tools.tiling'", name));
  lua_settop(state, 1);
  lua_getfield(state, LUA_REGISTRYINDEX, kModules);
  if (lua_getfield(state, 2, name.c_str()) == LUA_TLIGHTUSERDATA)
    fail(Problem::BadInput, fmt::format("the module '{}' requires itself, or failed before", name));
  if (!lua_isnil(state, -1)) return 1;

  std::string file = name;
  std::ranges::replace(file, '.', '/');
  // The library comes first, so that no file beside a script can change what it does.
  for (const std::string& folder : {library_folder_, script_folder_}) {
    for (const char* ending : {".lua", "/init.lua"}) {
      const std::string path = (std::filesystem::path(folder) / (file + ending)).string();
      ReadLog::note(path);
      std::error_code ignored;
      if (!std::filesystem::exists(path, ignored)) continue;
      lua_pushlightuserdata(state, this);
      lua_setfield(state, 2, name.c_str());
      load(read_file(path), folder == library_folder_);
      lua_pushvalue(state, 1);
      lua_call(state, 1, 1);
      if (lua_isnil(state, -1)) lua_pushboolean(state, 1);
      lua_pushvalue(state, -1);
      lua_setfield(state, 2, name.c_str());
      return 1;
    }
  }
  fail(Problem::BadInput,
       fmt::format("there is no module '{}' in the library or beside the script", name));
}

}  // namespace lw::engine
