// Writes one run of a script into a journal.
#pragma once

#include <map>

#include "engine/binding.h"
#include "engine/journal.h"

namespace lw::engine {

class Scribe {
 public:
  /// Watches the binding's steps from now on. All arguments must outlive it.
  Scribe(Journal& journal, const Sandbox& sandbox, Binding& binding, const checker::Solver& solver);
  Scribe(const Scribe&) = delete;
  Scribe& operator=(const Scribe&) = delete;

  /// Proves the kernel as a whole.
  void prove(const rewrites::FunctionSchedule& schedule);
  /// Adds a chapter for each kernel as it now is.
  void finish(const std::shared_ptr<const ir::Target>& target);

 private:
  Journal& journal_;
  const Binding& binding_;
  /// Undone steps too. An entry keeps its step alive, so that no address is used twice.
  std::map<const rewrites::Step*, Journal::Step> steps_;
  std::map<const rewrites::FunctionSchedule*, std::vector<checker::RuledOut>> final_proofs_;
};

}  // namespace lw::engine
