#include "tuner/explorers.h"

#include <algorithm>
#include <cmath>

namespace lw::tuner {
namespace {

constexpr std::size_t kSamples = 16;

constexpr std::size_t kChains = 8;
constexpr int kAnnealingSteps = 12;
constexpr double kFirstTemperature = 0.1;

constexpr std::size_t kParents = 4;
constexpr std::size_t kOffspring = 32;
constexpr int kGenerations = 2;
constexpr double kCrossoverShare = 0.3;

constexpr double kNeighbourShare = 0.6;

/// Usually one of the two nearest: the next tile size, or an order with two loops swapped.
std::string other_option(const Decision& decision, Dice& dice) {
  std::vector<std::tuple<double, std::uint32_t, std::string>> others;
  for (const std::string& option : decision.options) {
    if (option != decision.taken)
      others.emplace_back(distance(option, decision.taken), dice.next(), option);
  }
  if (others.empty()) return decision.taken;
  std::ranges::sort(others);
  const std::size_t reach = dice.fraction() < kNeighbourShare ? 2 : others.size();
  return std::get<std::string>(others[dice.below(std::min(reach, others.size()))]);
}

Space::Walk mutated(const Terrain& terrain, const Path& parent) {
  Choices choices = choices_of(parent);
  if (!parent.empty()) {
    const Decision& decision = parent[terrain.dice.below(parent.size())];
    choices[decision.name] = other_option(decision, terrain.dice);
  }
  return terrain.space.follow(choices);
}

Space::Walk crossed(const Terrain& terrain, const Path& mother, const Path& father) {
  Choices choices = choices_of(mother);
  for (const Decision& decision : father) {
    if (!choices.contains(decision.name) || terrain.dice.below(2) == 0)
      choices[decision.name] = decision.taken;
  }
  return terrain.space.follow(choices);
}

std::vector<Path> fastest(const Terrain& terrain, std::size_t count) {
  std::vector<Path> paths;
  for (const Measurement* each : ranked(terrain.measurements)) {
    if (paths.size() < count) paths.push_back(each->path);
  }
  return paths;
}

}  // namespace

Path random_path(const Space& space, Dice& dice) {
  const auto pick = [&](const Decision& /*decision*/, const std::vector<std::size_t>& open) {
    return open.empty() ? 0 : open[dice.below(open.size())];
  };
  return space.walk(pick).path;
}

std::vector<Path> sample(const Terrain& terrain) {
  std::vector<Path> found(kSamples);
  for (Path& path : found) path = random_path(terrain.space, terrain.dice);
  return found;
}

std::vector<Path> anneal(const Terrain& terrain) {
  std::vector<Path> found;
  std::vector<Path> chains(kChains, fastest(terrain, 1).front());
  std::vector<float> scores = terrain.model.promise(chains);
  for (int step = 0; step < kAnnealingSteps; ++step) {
    const double temperature = kFirstTemperature * (kAnnealingSteps - step) / kAnnealingSteps;
    std::vector<Path> moves;
    for (const Path& chain : chains) {
      Space::Walk move = mutated(terrain, chain);
      if (!move.is_tried) found.push_back(move.path);
      moves.push_back(std::move(move.path));
    }
    const std::vector<float> next = terrain.model.promise(moves);
    for (std::size_t c = 0; c < kChains; ++c) {
      if (terrain.dice.fraction() >= std::exp((next[c] - scores[c]) / temperature)) continue;
      chains[c] = std::move(moves[c]);
      scores[c] = next[c];
    }
  }
  return found;
}

std::vector<Path> evolve(const Terrain& terrain) {
  Dice& dice = terrain.dice;
  std::vector<Path> found;
  std::vector<Path> parents = fastest(terrain, kParents);
  const auto tournament = [&]() -> const Path& {
    const std::size_t first = dice.below(parents.size());
    return parents[std::min(first, dice.below(parents.size()))];
  };
  for (int generation = 0; generation < kGenerations; ++generation) {
    std::vector<Path> offspring;
    for (std::size_t birth = 0; birth < kOffspring; ++birth) {
      const Path& mother = tournament();
      Space::Walk child = dice.fraction() < kCrossoverShare ? crossed(terrain, mother, tournament())
                                                            : mutated(terrain, mother);
      if (!child.is_tried) offspring.push_back(std::move(child.path));
    }
    found.insert(found.end(), offspring.begin(), offspring.end());
    std::vector<float> scores = terrain.model.promise(offspring);
    for (std::size_t kept = 0; kept < std::min(kParents, offspring.size()); ++kept) {
      const auto fittest = std::ranges::max_element(scores);
      parents.push_back(offspring[static_cast<std::size_t>(fittest - scores.begin())]);
      *fittest = -HUGE_VALF;
    }
  }
  return found;
}

}  // namespace lw::tuner
