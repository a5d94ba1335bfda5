// What to measure next. It runs nothing itself, and is deterministic given the measurements.
#pragma once

#include <array>
#include <deque>

#include "tuner/explorers.h"

namespace lw::tuner {

struct Proposal {
  Choices choices;
  std::string proposer;
};

/// A guided search lets a bandit pick an explorer, and the model pick among what that finds. An
/// unguided one draws at random.
class Search {
 public:
  Search(bool is_guided, std::uint32_t seed);

  /// To be proposed before all that is not yet suggested, unless it has been tried by then.
  void suggest(Proposal proposal) { suggestions_.push_back(std::move(proposal)); }
  /// Up to `count` different ones; none only if the space is exhausted.
  std::vector<Proposal> propose(std::size_t count);
  void record(Measurement measurement);

  const std::vector<Measurement>& measurements() const { return measurements_; }
  const Space& space() const { return space_; }

 private:
  /// Sums in which older terms fade, since an explorer's worth changes as the search goes on.
  struct Arm {
    double pulls = 0;
    double reward = 0;
  };

  std::size_t pull_arm();

  bool is_guided_;
  Dice dice_;
  Space space_;
  std::vector<Measurement> measurements_;
  std::deque<Proposal> suggestions_;
  std::array<Arm, 3> arms_;
};

}  // namespace lw::tuner
