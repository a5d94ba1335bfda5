#include "runner/sizes.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "ir/gpu.h"
#include "runner/edges.h"
#include "runner/facts.h"
#include "runner/gpu/sizes.h"

namespace lw::runner {
namespace {

// Work is counted in statements. Each phase has its own budget, so that none can starve another.
constexpr double kCheapWork = 1 << 16;
constexpr double kEdgeBudget = 1 << 23;
constexpr double kThresholdBudget = 1 << 24;
constexpr double kMixtureBudget = 1 << 22;
constexpr double kBranchBudget = 1 << 26;
constexpr double kEmulatedBudget = 1 << 24;

/// Two vectors of the widest kind and a bit: every remainder, whatever offsets the bounds have.
constexpr int kLongestSweep = 35;
constexpr int kMixtures = 80;
constexpr int kSearchSteps = 1500;

void sort_by_work(std::vector<Sizes>& all) {
  std::ranges::sort(all, {},
                    [](const Sizes& sizes) { return std::tie(sizes.work, sizes.arguments); });
}

class Planner {
 public:
  Planner(const KernelPair& kernel, const Outline& scheduled)
      : kernel_(kernel.after),
        original_(kernel.before.body),
        scheduled_(scheduled),
        declared_(conditions_of(kernel.after.declared)),
        guarded_(conditions_of(kernel.after.guarded)),
        all_facts_(declared_),
        reached_(scheduled.mark_count()) {
    all_facts_.insert(all_facts_.end(), guarded_.begin(), guarded_.end());
    std::vector<ir::Expr> controls = all_facts_;
    for (const Outline* outline : {&original_, &scheduled_}) {
      controls.insert(controls.end(), outline->controls().begin(), outline->controls().end());
    }
    edges_ = find_edges(kernel_, controls);
    for (std::size_t p = 0; p < kernel_.parameters.size(); ++p) {
      if (kernel_.parameters[p]->role == ir::Role::Parameter) scalars_.push_back(p);
    }
  }

  SizePlan plan() {
    add_degenerate();
    if (ir::uses_gpu(kernel_.body)) {
      add_tiles();
      add_thresholds(kEmulatedBudget / 8);
      add_missed_branches(kEmulatedBudget);
    } else {
      add_edges();
      add_thresholds(kThresholdBudget);
      add_mixtures();
      add_missed_branches(kBranchBudget);
    }
    sort_by_work(chosen_);
    return {std::move(chosen_), edges_.steers};
  }

 private:
  ir::Type type_of(std::size_t position) const { return kernel_.parameters[position]->type; }

  Arguments drawn_from(const std::vector<double>& values) {
    Arguments arguments(kernel_.parameters.size());
    for (const std::size_t p : scalars_) {
      const double value = random_.pick(values);
      arguments[p] = accepts(type_of(p), value) ? value : static_cast<double>(random_.below(2));
    }
    return arguments;
  }
  Arguments tiny() { return drawn_from({1, 2, 3}); }
  Arguments modest() { return drawn_from({2, 3, 4, 5, 7, 9, 13, 17, 19}); }

  double near_an_edge(std::size_t position) {
    const std::vector<double>& constants = edges_.constants[position];
    if (constants.empty() || random_.one_in(4)) return static_cast<double>(1 + random_.below(40));
    const double multiple = random_.pick(constants) * random_.pick<double>({1, 1, 2, 3});
    if (random_.one_in(3)) return multiple + random_.pick(constants) + 1;
    return multiple + random_.pick<double>({-1, 0, 1});
  }

  /// Moves the arguments as the facts demand, sparing the pinned ones if it can.
  std::optional<Sizes> settle(const Arguments& wanted, const std::vector<std::size_t>& pinned,
                              bool may_fail_guard = false) {
    for (const std::size_t p : scalars_) {
      if (!accepts(type_of(p), wanted[p])) return std::nullopt;
    }
    std::optional<Arguments> arguments;
    if (!may_fail_guard) arguments = satisfy(kernel_, all_facts_, wanted, pinned, &random_);
    if (!arguments) arguments = satisfy(kernel_, declared_, wanted, pinned);
    if (!arguments) arguments = satisfy(kernel_, declared_, wanted, {});
    if (!arguments) return std::nullopt;

    const Scope scope(kernel_, *arguments);
    Sizes sizes{*arguments, original_.estimate(scope).work, Outline::Marks(reached_.size())};
    if (std::ranges::all_of(guarded_, [&](const ir::Expr& fact) { return scope.holds(fact); })) {
      Outline::Estimate estimate = scheduled_.estimate(scope);
      sizes.marks = std::move(estimate.marks);
      // Padding can make the new code do more, and its outer loops may spin where none did.
      sizes.work = std::max(sizes.work, estimate.work / 16);
    }
    return sizes;
  }

  bool choose(const std::optional<Sizes>& sizes, double& budget) {
    if (!sizes || sizes->work > budget) return false;
    if (!seen_.insert(sizes->arguments).second) return true;
    budget -= sizes->work;
    for (std::size_t m = 0; m < reached_.size(); ++m) reached_[m] = reached_[m] || sizes->marks[m];
    chosen_.push_back(*sizes);
    return true;
  }

  /// Tries one value of one parameter, with the others as large as is cheap.
  void choose_value(std::size_t position, double value, double& budget,
                    bool may_fail_guard = false) {
    const auto beside = [&](Arguments others) {
      others[position] = value;
      return settle(others, {position}, may_fail_guard);
    };
    const std::optional<Sizes> sizes = beside(modest());
    choose(sizes && sizes->work <= kCheapWork ? sizes : beside(tiny()), budget);
  }

  void add_degenerate() {
    double budget = kEdgeBudget;
    for (const double size : {0, 1, 2, 3, -1, 7, 8, 17}) {
      choose(settle(drawn_from({size}), {}, true), budget);
    }
    for (const std::size_t p : scalars_) {
      for (const double size : {0, 1, -1, -9}) {
        choose_value(p, size, budget);
        if (!guarded_.empty()) choose_value(p, size, budget, true);
      }
    }
  }

  void add_edges() {
    std::set<std::pair<double, std::size_t>> wanted;
    for (const std::size_t p : scalars_) {
      if (!edges_.steers[p]) continue;
      for (int size = 2; size <= kLongestSweep; ++size) wanted.emplace(size, p);
      for (const double edge : edges_.constants[p]) {
        for (const double size : {edge - 1, edge, edge + 1, 2 * edge, 2 * edge + 1}) {
          wanted.emplace(size, p);
        }
      }
    }
    double budget = kEdgeBudget;
    for (const auto& [size, p] : wanted) choose_value(p, size, budget);
  }

  /// An emulated launch costs a whole block however small the sizes, so a GPU gets few.
  void add_tiles() {
    double budget = kEmulatedBudget;
    for (Arguments arguments : gpu::sizes_around_tiles(edges_, modest())) {
      std::optional<Sizes> sizes = settle(arguments, {});
      // The largest size gives up half its length, and keeps its remainder.
      while (sizes && sizes->work > kEmulatedBudget / 4) {
        double& largest = *std::ranges::max_element(arguments);
        if (largest < 64) break;
        largest -= 32 * std::floor(largest / 64);
        sizes = settle(arguments, {});
      }
      choose(sizes, budget);
    }
  }

  void add_thresholds(double budget) {
    std::vector<Sizes> wanted;
    for (const ir::Expr& threshold : edges_.thresholds) {
      const std::vector<std::size_t> moving = parameters_in(kernel_, threshold);
      std::vector<std::vector<std::size_t>> directions = {moving};
      if (moving.size() > 1) directions.push_back({random_.pick(moving)});
      for (const std::vector<std::size_t>& direction : directions) {
        const auto sides = straddle(kernel_, threshold, modest(), direction);
        if (!sides) continue;
        for (const Arguments& side : {sides->first, sides->second}) {
          if (const std::optional<Sizes> sizes = settle(side, moving)) wanted.push_back(*sizes);
        }
      }
    }
    sort_by_work(wanted);
    for (const Sizes& sizes : wanted) choose(sizes, budget);
  }

  /// Several parameters at an edge at once, for the corners of tiles.
  void add_mixtures() {
    double budget = kMixtureBudget;
    for (int attempt = 0, added = 0; attempt < 5 * kMixtures && added < kMixtures; ++attempt) {
      Arguments arguments = modest();
      for (const std::size_t p : scalars_) {
        if (edges_.steers[p] && !random_.one_in(4)) arguments[p] = near_an_edge(p);
      }
      const std::optional<Sizes> sizes = settle(arguments, {}, random_.one_in(8));
      if (sizes && sizes->work <= budget / 8 && choose(sizes, budget)) ++added;
    }
  }

  Arguments mutated(Arguments arguments) {
    const std::size_t changed = random_.pick(scalars_);
    arguments[changed] = near_an_edge(changed);
    if (edges_.thresholds.empty() || random_.one_in(2)) return arguments;
    const ir::Expr threshold = random_.pick(edges_.thresholds);
    std::vector<std::size_t> moving = parameters_in(kernel_, threshold);
    if (moving.size() > 1) std::erase(moving, changed);
    if (random_.one_in(2)) moving = {random_.pick(moving)};
    const auto sides = straddle(kernel_, threshold, arguments, moving);
    if (!sides) return arguments;
    return random_.one_in(4) ? sides->first : sides->second;
  }

  /// For each mark not yet reached, the cheapest sizes found by mutating those that came nearest.
  std::vector<Sizes> search_for_missed_marks() {
    std::vector<Sizes> found;
    std::vector<double> least_work(reached_.size(), kBranchBudget);
    std::vector<Sizes> parents = chosen_;
    for (int step = 0; step < kSearchSteps; ++step) {
      const std::vector<Sizes>& pool = found.empty() || random_.one_in(2) ? parents : found;
      const auto sizes = settle(mutated(pool[random_.below(pool.size())].arguments), {});
      if (!sizes) continue;
      bool improves = false;
      for (std::size_t m = 0; m < reached_.size(); ++m) {
        if (reached_[m] || !sizes->marks[m] || sizes->work >= least_work[m]) continue;
        least_work[m] = sizes->work;
        improves = true;
      }
      if (improves) found.push_back(*sizes);
      if (sizes->work <= kBranchBudget) parents.push_back(*sizes);
    }
    return found;
  }

  void add_missed_branches(double budget) {
    if (scalars_.empty() || chosen_.empty() || std::ranges::count(reached_, false) == 0) return;
    std::vector<Sizes> found = search_for_missed_marks();
    const auto gain = [&](const Sizes& sizes) {
      double marks = 0;
      for (std::size_t m = 0; m < reached_.size(); ++m) marks += sizes.marks[m] && !reached_[m];
      return marks / (sizes.work + kCheapWork);
    };
    while (!found.empty()) {
      const auto best = std::ranges::max_element(found, {}, gain);
      if (gain(*best) == 0) break;
      choose(*best, budget);
      found.erase(best);
    }
  }

  const ir::Kernel& kernel_;
  const Outline original_;
  const Outline& scheduled_;
  std::vector<ir::Expr> declared_;
  std::vector<ir::Expr> guarded_;
  std::vector<ir::Expr> all_facts_;
  Edges edges_;
  std::vector<std::size_t> scalars_;
  Random random_;
  std::vector<Sizes> chosen_;
  std::set<Arguments> seen_;
  Outline::Marks reached_;
};

}  // namespace

SizePlan plan_sizes(const KernelPair& kernel, const Outline& scheduled) {
  return Planner(kernel, scheduled).plan();
}

}  // namespace lw::runner
