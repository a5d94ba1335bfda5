#include "engine/scribe.h"

namespace lw::engine {
namespace {

std::size_t questions_so_far(const checker::Solver& solver) {
  return solver.statistics().fast_path + solver.statistics().cache_hits;
}

rewrites::TracedStep last_step(const rewrites::FunctionSchedule& schedule) {
  const rewrites::FunctionSchedule::State state = schedule.state();
  return state.last ? state.last->traced : rewrites::TracedStep{state.regions.front().last};
}

}  // namespace

Scribe::Scribe(Journal& journal, const Sandbox& sandbox, Binding& binding,
               const checker::Solver& solver)
    : journal_(journal), binding_(binding) {
  binding.around_step = [this, &sandbox, &solver](const rewrites::FunctionSchedule& schedule,
                                                  const std::function<void()>& take) {
    const checker::Ledger ledger;
    const std::size_t earlier = questions_so_far(solver);
    take();
    const rewrites::TracedStep traced = last_step(schedule);
    steps_[traced.step.get()] = {traced, sandbox.user_lines(), schedule.function(),
                                 ledger.ruled_out(), questions_so_far(solver) - earlier};
  };
}

void Scribe::prove(const rewrites::FunctionSchedule& schedule) {
  const checker::Ledger ledger;
  schedule.prove();
  final_proofs_[&schedule] = ledger.ruled_out();
}

void Scribe::finish(const std::shared_ptr<const ir::Target>& target) {
  for (const OpenKernel& kernel : binding_.kernels()) {
    rewrites::FunctionSchedule opened = kernel.schedule;
    opened.restore(opened.first_state());
    Journal::Chapter chapter{target, opened.function(), {}, final_proofs_[&kernel.schedule]};
    for (const rewrites::TracedStep& traced : kernel.schedule.steps())
      chapter.steps.push_back(std::move(steps_.at(traced.step.get())));
    journal_.chapters.push_back(std::move(chapter));
  }
}

}  // namespace lw::engine
