#include "engine/binding.h"

#include <fmt/core.h>
#include <lauxlib.h>
#include <lua.h>

#include "engine/lua_values.h"
#include "ir/target.h"
#include "rewrites/queries.h"
#include "rewrites/unit_description.h"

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

Value describe_gpu(const ir::Target& target) {
  if (!target.gpu) return {};
  return {rewrites::Options{{"capability", {std::int64_t{target.gpu->capability}}},
                            {"threads", {std::int64_t{target.gpu->block_threads}}},
                            {"shared_bytes", {std::int64_t{target.gpu->block_shared_bytes}}}}};
}

/// `rows` has every kind of register, and `vectors` the first for each element type.
Value describe(const ir::Target& target) {
  rewrites::Options vectors;
  rewrites::List rows;
  for (const auto& memory : target.memories) {
    if (memory->unit || memory->has_tuples || memory->rows > 1 || memory->owner != ir::Team::None)
      continue;
    for (const ir::RegisterType& row : memory->types) {
      const rewrites::Options fields = {{"memory", {memory->name}},
                                        {"type", {std::string(ir::name(row.element))}},
                                        {"lanes", {std::int64_t{row.lanes}}},
                                        {"registers", {std::int64_t{memory->registers}}}};
      vectors.try_emplace(std::string(ir::name(row.element)), Value{fields});
      rows.push_back({fields});
    }
  }
  return {rewrites::Options{{"name", {target.name}},
                            {"label", {target.label()}},
                            {"vectors", {vectors}},
                            {"rows", {rows}},
                            {"gpu", describe_gpu(target)},
                            {"teams", rewrites::describe_teams(target)},
                            {"unit", rewrites::describe_unit(target)}}};
}

/// Gives a handle's kernel, and a number that orders handles by age.
int identify(lua_State* state) {
  const Reference* handle = as_reference(state, 1, kHandleType);
  if (handle == nullptr) return 0;
  push_reference(state, {handle->kernel, 0});
  lua_pushinteger(state, static_cast<lua_Integer>(handle->kernel << 32U | handle->id));
  return 2;
}

/// Calls the function at `function` on copies of the stack's values from 3 to `last`.
void call_again(Sandbox& sandbox, int function, int last) {
  lua_State* state = sandbox.state();
  luaL_checkstack(state, last + LUA_MINSTACK, nullptr);
  lua_pushvalue(state, function);
  for (int i = 3; i <= last; ++i) lua_pushvalue(state, i);
  sandbox.call(last - 2);
}

class Nested {
 public:
  explicit Nested(int& depth) : depth_(depth) { ++depth_; }
  ~Nested() { --depth_; }
  Nested(const Nested&) = delete;
  Nested& operator=(const Nested&) = delete;

 private:
  int& depth_;
};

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
  sandbox.push([this](lua_State* lua) { return with_remedies(lua); });
  lua_setfield(state, -2, "with_remedies");
  define_methods();
  lua_setglobal(state, "core");
}

void Binding::define_methods() {
  lua_State* state = sandbox_.state();
  for (const bool is_query : {false, true}) {
    lua_newtable(state);
    for (const rewrites::Primitive& primitive :
         is_query ? rewrites::queries() : rewrites::primitives()) {
      sandbox_.push(
          [this, &primitive, is_query](lua_State* lua) { return call(lua, primitive, is_query); },
          is_query ? "" : primitive.name);
      lua_setfield(state, -2, primitive.name.c_str());
    }
    lua_setfield(state, -2, is_query ? "queries" : "primitives");
  }
  sandbox_.push([this](lua_State* lua) { return attempt(lua); });
  lua_setfield(state, -2, "try");
}

int Binding::open_kernel(lua_State* state) {
  if (lua_type(state, 1) != LUA_TSTRING)
    fail(Problem::BadInput, "kernel needs the name of a function");
  const std::string name = lua_tostring(state, 1);
  std::map<const ir::KernelSource*, rewrites::Schedule> prepared;
  const auto prepare = [&](const ir::Kernel& region) {
    prepared.emplace(region.source.get(), rewrites::Schedule(region, target_, solver_));
  };
  ir::Function function = unit_.read_function(name, {.accept = prepare});
  if (function.regions.empty()) throw Failure(rewrites::why_unread(function));
  std::size_t position = 0;
  while (position < kernels_.size() && kernels_[position].schedule.name() != function.name)
    ++position;
  if (position == kernels_.size()) {
    std::vector<rewrites::Schedule> regions;
    regions.reserve(function.regions.size());
    for (const ir::Kernel& region : function.regions)
      regions.push_back(std::move(prepared.at(region.source.get())));
    kernels_.push_back({name, {std::move(function), std::move(regions)}});
  }
  push_reference(state, {position, 0});
  return 1;
}

int Binding::call(lua_State* state, const rewrites::Primitive& primitive, bool is_query) {
  const std::size_t kernel = receiver(state, primitive.name);
  rewrites::List arguments;
  for (int i = 2; i <= lua_gettop(state); ++i) arguments.push_back(read_value(state, i, kernel));
  rewrites::FunctionSchedule& schedule = kernels_[kernel].schedule;
  rewrites::List results;
  const auto take = [&] { results = schedule.apply(primitive, std::move(arguments)); };
  if (is_query) {
    results = schedule.ask(primitive, std::move(arguments));
  } else if (around_step) {
    around_step(schedule, take);
  } else {
    take();
  }
  for (const Value& result : results) push_value(state, result, kernel);
  return static_cast<int>(results.size());
}

Binding::Snapshot Binding::snapshot() const {
  Snapshot states;
  states.reserve(kernels_.size());
  for (const OpenKernel& kernel : kernels_) states.push_back(kernel.schedule.state());
  return states;
}

void Binding::restore(const Snapshot& earlier) {
  for (std::size_t i = 0; i < kernels_.size(); ++i) {
    rewrites::FunctionSchedule& schedule = kernels_[i].schedule;
    schedule.restore(i < earlier.size() ? earlier[i] : schedule.first_state());
  }
}

int Binding::attempt(lua_State* state) {
  receiver(state, "try");
  if (lua_type(state, 2) != LUA_TFUNCTION)
    fail(Problem::BadInput, "try needs a function: k:try(function() ... end)");
  const Nested nested(depth_);
  const Snapshot before = snapshot();
  try {
    sandbox_.call(lua_gettop(state) - 2);
  } catch (const Failure& failure) {
    if (!is_refusal(failure.diagnostic.problem)) throw;
    restore(before);
    lua_pushboolean(state, 0);
    lua_pushstring(state, failure.diagnostic.message.c_str());
    return 2;
  }
  lua_pushboolean(state, 1);
  lua_replace(state, 1);
  return lua_gettop(state);
}

// The stack holds the function that lists remedies, the method to call, and its arguments.
int Binding::with_remedies(lua_State* state) {
  const int given = lua_gettop(state);
  if (depth_ > 0) {
    lua_call(state, given - 2, LUA_MULTRET);
    return lua_gettop(state) - 1;
  }
  const Nested nested(depth_);
  const Snapshot before = snapshot();
  try {
    call_again(sandbox_, 2, given);
  } catch (Failure& failure) {
    Diagnostic& refusal = failure.diagnostic;
    const std::string remedy = is_refusal(refusal.problem) ? find_remedy(state, before) : "";
    restore(before);
    if (!remedy.empty()) {
      refusal.help = remedy + " first makes this step succeed";
      if (remedy.starts_with("k:allow")) refusal.help += ", and may change the result";
    } else if (is_refusal(refusal.problem) && !refusal.help.empty()) {
      // Only what was tried is offered as a fix.
      refusal.notes.push_back({std::exchange(refusal.help, "")});
    }
    throw;
  }
  return lua_gettop(state) - given;
}

std::string Binding::find_remedy(lua_State* state, const Snapshot& before) {
  const int given = lua_gettop(state);
  const auto succeeds = [&](const std::function<void()>& trial) {
    restore(before);
    try {
      trial();
    } catch (const Failure&) {
      return false;
    }
    return true;
  };
  if (!succeeds([&] { call_again(sandbox_, 1, given); })) return "";
  const int remedies = given + 1;
  for (lua_Integer n = 1; lua_geti(state, remedies, n) == LUA_TTABLE; ++n) {
    const bool works = succeeds([&] {
      lua_getfield(state, remedies + 1, "apply");
      sandbox_.call(0);
      call_again(sandbox_, 2, given);
      for (const OpenKernel& kernel : kernels_) kernel.schedule.prove();
    });
    lua_getfield(state, remedies + 1, "text");
    if (works) return lua_tostring(state, -1);
    lua_settop(state, remedies);
  }
  return "";
}

}  // namespace lw::engine
