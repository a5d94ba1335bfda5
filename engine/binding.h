// What scripts see: `kernel`, `target`, the primitives and handles.
#pragma once

#include <deque>
#include <string>

#include "engine/sandbox.h"
#include "frontend/translation_unit.h"
#include "rewrites/schedule.h"

namespace lw::engine {

struct OpenKernel {
  std::string name;  ///< As the script gave it.
  rewrites::Schedule schedule;
};

class Binding {
 public:
  /// Defines the globals. All arguments must outlive the sandbox's last call.
  Binding(Sandbox& sandbox, const frontend::TranslationUnit& unit, const ir::Target& target,
          checker::Solver& solver);

  /// In the order in which the script opened them.
  const std::deque<OpenKernel>& kernels() const { return kernels_; }

 private:
  void define_methods();
  int open_kernel(lua_State* state);
  int call(lua_State* state, const rewrites::Primitive& primitive, bool is_query);
  int attempt(lua_State* state);

  Sandbox& sandbox_;
  const frontend::TranslationUnit& unit_;
  const ir::Target& target_;
  checker::Solver& solver_;
  std::deque<OpenKernel> kernels_;
};

}  // namespace lw::engine
