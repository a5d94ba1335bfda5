// Which candidates are worth measuring, as learned from those that were.
#pragma once

#include <optional>

#include "tuner/boosted_trees.h"
#include "tuner/measurement.h"

namespace lw::tuner {

/// It sees only decisions, since a candidate's code takes about as long to make as to time.
class Model {
 public:
  /// At least one of the measurements has a time.
  Model(const std::vector<Measurement>& measurements, std::uint32_t seed);

  /// The expected speed as a share of the best so far, plus a bonus for options seldom tried.
  std::vector<float> promise(const std::vector<Path>& paths) const;

 private:
  Table features(const std::vector<Path>& paths) const;
  float novelty(const Path& path) const;

  std::map<std::string, std::size_t> columns_;
  std::map<std::pair<std::string, std::string>, int> tries_;  ///< By name and option.
  std::optional<BoostedTrees> trees_;
};

}  // namespace lw::tuner
