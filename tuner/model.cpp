#include "tuner/model.h"

#include <algorithm>
#include <cmath>

#include "tuner/space.h"

namespace lw::tuner {
namespace {

constexpr std::size_t kMostPairedNumbers = 12;
constexpr float kNoveltyBonus = 0.2F;

using Features = std::vector<std::pair<std::string, float>>;

/// Products are among them because registers and caches limit the product of a tile's sides,
/// which trees would need many measurements to piece together.
Features features_of(const Path& path) {
  Features features;
  Features numbers;
  for (const Decision& decision : path) {
    int position = 0;
    for (const double number : numbers_in(decision.taken))
      numbers.emplace_back(decision.name + ':' + std::to_string(position++), number);
    features.emplace_back(decision.name + '=' + decision.taken, 1);
  }
  features.insert(features.end(), numbers.begin(), numbers.end());
  for (std::size_t a = 0; a < numbers.size(); ++a) {
    for (std::size_t b = a + 1; b < std::min(numbers.size(), a + kMostPairedNumbers); ++b) {
      features.emplace_back(numbers[a].first + '*' + numbers[b].first,
                            numbers[a].second * numbers[b].second);
    }
  }
  return features;
}

}  // namespace

Model::Model(const std::vector<Measurement>& measurements, std::uint32_t seed) {
  const double best = ranked(measurements).front()->seconds;
  std::vector<Path> paths;
  std::vector<float> speeds;
  for (const Measurement& each : measurements) {
    paths.push_back(each.path);
    speeds.push_back(each.is_measured() ? static_cast<float>(best / each.seconds) : 0);
    for (const Decision& decision : each.path) ++tries_[{decision.name, decision.taken}];
    for (const auto& [name, value] : features_of(each.path))
      columns_.try_emplace(name, columns_.size());
  }
  if (!columns_.empty()) trees_.emplace(features(paths), speeds, seed);
}

Table Model::features(const std::vector<Path>& paths) const {
  Table table{columns_.size(), std::vector<float>(paths.size() * columns_.size(), NAN)};
  for (std::size_t row = 0; row < paths.size(); ++row) {
    for (const auto& [name, value] : features_of(paths[row])) {
      const auto column = columns_.find(name);
      if (column != columns_.end())
        table.cells[row * table.columns + column->second] = std::clamp(value, -1e30F, 1e30F);
    }
  }
  return table;
}

float Model::novelty(const Path& path) const {
  float most = 0;
  for (const Decision& decision : path) {
    const auto found = tries_.find({decision.name, decision.taken});
    most = std::max(most, 1 / static_cast<float>(1 + (found == tries_.end() ? 0 : found->second)));
  }
  return most;
}

std::vector<float> Model::promise(const std::vector<Path>& paths) const {
  std::vector<float> scores =
      trees_ ? trees_->predict(features(paths)) : std::vector<float>(paths.size());
  for (std::size_t p = 0; p < paths.size(); ++p) scores[p] += kNoveltyBonus * novelty(paths[p]);
  return scores;
}

}  // namespace lw::tuner
