// Values, kernels and handles on Lua's stack.
#pragma once

#include "rewrites/value.h"

struct lua_State;

namespace lw::engine {

// The registry's names for the metatables. The library fills them in.
constexpr const char* kKernelType = "kernel";
constexpr const char* kHandleType = "handle";

/// What a kernel or a handle holds. A kernel has the id 0.
struct Reference {
  std::size_t kernel = 0;
  ir::StmtId id = 0;
};

/// One object for each reference, so that `==` and table keys work.
void push_reference(lua_State* state, Reference reference);
/// Null if the value is not of that type.
const Reference* as_reference(lua_State* state, int index, const char* type);

/// Handles in the value belong to `kernel`; anything that has no `Value` is bad input.
void push_value(lua_State* state, const rewrites::Value& value, std::size_t kernel);
rewrites::Value read_value(lua_State* state, int index, std::size_t kernel);

}  // namespace lw::engine
