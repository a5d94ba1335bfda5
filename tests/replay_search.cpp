// lw_replay_search RECORDS TRIALS SEEDS: runs both searches against a space that was measured in
// full. Each line gives a search's name, then after each candidate the best speed so far, as a
// share of the best of all. bench/search draws them.
#include <fmt/core.h>

#include "support/diagnostic.h"
#include "tuner/records.h"
#include "tuner/search.h"

namespace lw::tuner {
namespace {

class Replay {
 public:
  explicit Replay(const std::vector<Measurement>& all) {
    for (const Measurement& each : all) {
      space_.learn(each.path, !each.code.empty());
      outcomes_[choices_of(each.path)] = each;
    }
    if (!space_.is_exhausted() || ranked(all).empty())
      fail(Problem::BadInput, "the records do not cover their whole space");
    least_seconds_ = ranked(all).front()->seconds;
  }

  void print_run(bool is_guided, std::uint32_t seed, std::size_t trials) const {
    Search search(is_guided, seed);
    search.suggest({{}, "first"});
    fmt::print("{}", is_guided ? "guided" : "random");
    double best = 0;
    for (std::size_t trial = 0; trial < trials; ++trial) {
      for (const Proposal& proposal : search.propose(1)) {
        Measurement outcome = outcomes_.at(choices_of(space_.follow(proposal.choices).path));
        outcome.proposer = proposal.proposer;
        if (outcome.is_measured()) best = std::max(best, least_seconds_ / outcome.seconds);
        search.record(std::move(outcome));
      }
      fmt::print(" {:.4f}", best);
    }
    fmt::print("\n");
  }

 private:
  Space space_;
  std::map<Choices, Measurement> outcomes_;
  double least_seconds_ = 0;
};

void replay(const std::vector<std::string>& arguments) {
  if (arguments.size() != 3)
    fail(Problem::BadInput, "usage: lw_replay_search RECORDS TRIALS SEEDS");
  const Records records(arguments[0]);
  const std::vector<Task> tasks = records.tasks();
  if (tasks.size() != 1) fail(Problem::BadInput, "the records must hold one task");
  const Replay space(records.measurements(tasks.front()));
  for (const bool is_guided : {true, false}) {
    for (std::uint32_t seed = 1; seed <= std::stoul(arguments[2]); ++seed)
      space.print_run(is_guided, seed, std::stoul(arguments[1]));
  }
}

}  // namespace
}  // namespace lw::tuner

int main(int argc, char** argv) {
  try {
    lw::tuner::replay({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
