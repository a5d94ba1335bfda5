// What scripts see: `kernel`, `target`, the primitives and handles.
#pragma once

#include <deque>
#include <string>

#include "engine/sandbox.h"
#include "frontend/translation_unit.h"
#include "rewrites/function_schedule.h"

namespace lw::engine {

struct OpenKernel {
  std::string name;  ///< As the script gave it.
  rewrites::FunctionSchedule schedule;
};

class Binding {
 public:
  /// Defines the globals. All arguments must outlive the sandbox's last call.
  Binding(Sandbox& sandbox, const frontend::TranslationUnit& unit, const ir::Target& target,
          checker::Solver& solver);

  /// In the order in which the script opened them.
  const std::deque<OpenKernel>& kernels() const { return kernels_; }
  /// That of its first region.
  rewrites::Schedule& schedule(std::size_t kernel) {
    return kernels_.at(kernel).schedule.region(0);
  }

  /// If set, it is given each primitive step as a function, which it must call once.
  std::function<void(const rewrites::FunctionSchedule&, const std::function<void()>&)> around_step;

 private:
  using Snapshot = std::vector<rewrites::FunctionSchedule::State>;

  void define_methods();
  int open_kernel(lua_State* state);
  int call(lua_State* state, const rewrites::Primitive& primitive, bool is_query);
  int attempt(lua_State* state);
  int with_remedies(lua_State* state);
  /// The first remedy after which the refused call on the stack succeeds; empty if none does.
  std::string find_remedy(lua_State* state, const Snapshot& before);

  Snapshot snapshot() const;
  void restore(const Snapshot& earlier);

  Sandbox& sandbox_;
  const frontend::TranslationUnit& unit_;
  const ir::Target& target_;
  checker::Solver& solver_;
  std::deque<OpenKernel> kernels_;
  /// How many calls of `k:try` or of a step are under way. Only the outermost looks for a remedy.
  int depth_ = 0;
};

}  // namespace lw::engine
