// Regression by XGBoost, which is loaded on first use.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace lw::tuner {

/// Rows of features, one after another. NaN is a missing value.
struct Table {
  std::size_t columns = 0;
  std::vector<float> cells;
};

class BoostedTrees {
 public:
  /// Each seed samples rows and columns differently, so models disagree where data is thin.
  BoostedTrees(const Table& features, const std::vector<float>& labels, std::uint32_t seed);

  std::vector<float> predict(const Table& features) const;

  /// Fails as bad input if the library is not installed.
  static void require_library();

 private:
  std::shared_ptr<void> booster_;
};

}  // namespace lw::tuner
