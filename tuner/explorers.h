// Three ways to gather candidates. None measures: they look around by the model's lights.
#pragma once

#include <random>

#include "tuner/model.h"
#include "tuner/space.h"

namespace lw::tuner {

/// The same draws with every standard library.
class Dice {
 public:
  explicit Dice(std::uint32_t seed) : engine_(seed) {}
  std::uint32_t next() { return static_cast<std::uint32_t>(engine_()); }
  std::size_t below(std::size_t end) { return next() % end; }
  double fraction() { return next() * 0x1p-32; }

 private:
  std::mt19937 engine_;
};

/// What an explorer has to go by. At least one of the measurements has a time.
struct Terrain {
  const Space& space;
  const std::vector<Measurement>& measurements;
  const Model& model;
  Dice& dice;
};

/// Untried, unless the space is exhausted. Each open option of a decision is as likely.
Path random_path(const Space& space, Dice& dice);

// Each gives untried paths, possibly none, and possibly some twice.
std::vector<Path> sample(const Terrain& terrain);
/// Chains of small changes from the best so far, which accept fewer losses as they cool.
std::vector<Path> anneal(const Terrain& terrain);
/// Mutations and crossings of the fastest measured, and of the most promising of those.
std::vector<Path> evolve(const Terrain& terrain);

}  // namespace lw::tuner
