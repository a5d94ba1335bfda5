#include "runner/gpu/sizes.h"

#include <algorithm>

namespace lw::runner::gpu {
namespace {

/// Greater constants are limits of the grid, and no tiles.
constexpr double kLargestTile = 1 << 14;
constexpr double kSmallestTile = 16;
/// More than twice as many as any pipeline has stages.
constexpr double kManyTiles = 10;

double tile_of(const std::vector<double>& constants) {
  const auto end = std::ranges::upper_bound(constants, kLargestTile);
  return end == constants.begin() ? kSmallestTile : std::max(end[-1], kSmallestTile);
}

}  // namespace

std::vector<Arguments> sizes_around_tiles(const Edges& edges, const Arguments& start) {
  const auto each_at = [&](double tiles, double rest) {
    Arguments arguments = start;
    for (std::size_t p = 0; p < start.size(); ++p) {
      if (edges.steers[p]) arguments[p] = tiles * tile_of(edges.constants[p]) + rest;
    }
    return arguments;
  };
  std::vector<Arguments> all = {each_at(1, 0), each_at(1, 1), each_at(1, 16), each_at(0, 16),
                                each_at(0, 33)};
  const auto add_long_ones = [&](const Arguments& others, double tiles, double rest) {
    for (std::size_t p = start.size(); p-- > 0;) {
      if (edges.steers[p]) all.emplace_back(others)[p] = each_at(tiles, rest)[p];
    }
  };
  add_long_ones(each_at(0, 16), kManyTiles, 0);
  add_long_ones(each_at(0, 7), kManyTiles / 2, 3);
  add_long_ones(each_at(0, 16), 2, 16);
  add_long_ones(each_at(0, 18), 3, -2);
  add_long_ones(each_at(1, 0), kManyTiles / 2, 0);
  all.insert(all.end(), {each_at(2, -1), each_at(2, 0), each_at(3, 5)});
  return all;
}

}  // namespace lw::runner::gpu
