#include "backends/cuda/requests.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <map>

#include "ir/scalar.h"

namespace lw::backends::cuda {
namespace {

using namespace ir;

constexpr int kLanes = kWarpThreads;
/// About how many requests stand for one statement's. A tile has many more elements.
constexpr double kSamples = 2048;
constexpr double kTileSamples = 32;
/// The first iteration and the last, which often differ, and two for all those between.
constexpr std::int64_t kFewestSamples = 4;
/// Blocks differ only at the edge, as a rule.
constexpr std::int64_t kFewestGridSamples = 2;
constexpr std::int64_t kMostGridSamples = 8;

using Lanes = std::array<std::int64_t, kLanes>;
using Mask = std::bitset<kLanes>;

Lanes each(const auto& value_of) {
  Lanes lanes;
  for (int lane = 0; lane < kLanes; ++lane) lanes[lane] = static_cast<std::int64_t>(value_of(lane));
  return lanes;
}

Lanes uniform(std::int64_t value) {
  Lanes lanes;
  lanes.fill(value);
  return lanes;
}

bool is_uniform(const Lanes& lanes) {
  return std::equal(lanes.begin() + 1, lanes.end(), lanes.begin());
}

/// Evaluates integers for a whole warp.
class Evaluator {
 public:
  explicit Evaluator(const Substitution& sizes) {
    for (const auto& [parameter, value] : sizes) {
      if (constant(value)) values.emplace_back(parameter.get(), uniform(*constant(value)));
    }
  }

  /// Nothing if it depends on memory or on floats. Where it is undefined, it is 0.
  std::optional<Lanes> of(const Expr& expr) const {
    if (const auto* number = expr.as<Int>()) return uniform(number->value);
    if (const auto* scalar = expr.as<Var>()) {
      for (auto known = values.rbegin(); known != values.rend(); ++known) {
        if (known->first == scalar->symbol.get()) return known->second;
      }
    }
    const auto* operation = expr.as<Op>();
    if (operation == nullptr || is_float(expr.type())) return std::nullopt;
    std::array<Lanes, 3> operands{};
    for (std::size_t i = 0; i < operation->operands.size(); ++i) {
      const std::optional<Lanes> operand = of(operation->operands[i]);
      if (!operand) return std::nullopt;
      operands[i] = *operand;
    }
    const auto in_lane = [&](int lane) {
      return static_cast<std::int64_t>(
          apply(*operation, expr.type(), operands[0][lane], operands[1][lane], operands[2][lane]));
    };
    return std::ranges::all_of(operands, is_uniform) ? uniform(in_lane(0)) : each(in_lane);
  }

  std::vector<std::pair<const Symbol*, Lanes>> values;

 private:
  static Wide apply(const Op& operation, Type type, Wide a, Wide b, Wide c) {
    if (is_comparison(operation.kind)) return compare(operation.kind, a, b) ? 1 : 0;
    switch (operation.kind) {
      case OpKind::Not: return a == 0 ? 1 : 0;
      case OpKind::And: return a != 0 && b != 0 ? 1 : 0;
      case OpKind::Or: return a != 0 || b != 0 ? 1 : 0;
      case OpKind::Select: return a != 0 ? b : c;
      case OpKind::Cast:
      case OpKind::Narrow:
      case OpKind::Bitcast:
        return convert({.integer = a}, operation.operands[0].type(), type)
            .value_or(Scalar())
            .integer;
      default: return integer_operation(operation.kind, type, a, b).value_or(0);
    }
  }
};

struct State {
  Mask active = Mask().set();
  double weight = 1;
  double samples = 1;  ///< That the loops further in may take.
  std::int64_t team_threads = 0;
  bool is_sure = true;
};

/// Runs the loops and conditions of a path, for one warp.
class Walker {
 public:
  /// Only the counters in `uses`, and in the path itself, take more than one value.
  Walker(Evaluator& evaluator, const Path& path, const std::vector<Expr>& uses,
         std::function<void(const State&)> arrive)
      : evaluator_(evaluator), path_(path), arrive_(std::move(arrive)), matters_(path.size()) {
    std::vector<Expr> later = uses;
    for (std::size_t depth = path.size(); depth-- > 0;) {
      const Stmt& stmt = path[depth].owner;
      const auto* loop = as<For>(stmt);
      matters_[depth] =
          loop != nullptr && !is_team_loop(stmt) &&
          std::ranges::any_of(later, [&](const Expr& use) { return mentions(use, loop->counter); });
      std::ranges::copy(expressions(stmt), std::back_inserter(later));
    }
  }

  void sample(std::int64_t first_thread, const State& state) {
    first_thread_ = first_thread;
    enter(0, state);
  }

  /// Takes every iteration. If the lanes are all alike, they may share out the innermost loop.
  void exhaust(const State& state, bool shares_out) {
    is_exhaustive_ = true;
    shares_out_ = shares_out;
    enter(0, state);
  }

  void require(const Expr& condition, bool value, State& state) const {
    for (const Expr& part : value ? conjuncts(condition) : std::vector{condition}) {
      const std::optional<Lanes> holds = evaluator_.of(part);
      state.is_sure = state.is_sure && holds;
      for (int lane = 0; holds && lane < kLanes; ++lane)
        state.active[lane] = state.active[lane] && ((*holds)[lane] != 0) == value;
    }
  }

 private:
  static bool is_team_loop(const Stmt& stmt) {
    return team_of(stmt) != Team::None && team_of(stmt) != Team::Block;
  }

  void enter(std::size_t depth, State state) {
    if (state.active.none()) return;
    if (depth == path_.size()) return arrive_(state);
    const Stmt& stmt = path_[depth].owner;
    if (const auto* branch = as<If>(stmt)) {
      require(branch->condition, !path_[depth].in_else, state);
      return enter(depth + 1, state);
    }
    const For& loop = *as<For>(stmt);
    const std::optional<Lanes> lower = evaluator_.of(loop.lower);
    const std::optional<Lanes> upper = evaluator_.of(loop.upper);
    if (!lower || !upper) {
      state.is_sure = false;
      return enter(depth + 1, state);
    }
    const auto run = [&](const auto& iteration_of, State inner) {
      const Lanes counter =
          each([&](int lane) { return Wide{(*lower)[lane]} + iteration_of(lane); });
      for (int lane = 0; lane < kLanes; ++lane)
        inner.active[lane] = inner.active[lane] && counter[lane] < (*upper)[lane];
      evaluator_.values.emplace_back(loop.counter.get(), counter);
      enter(depth + 1, inner);
      evaluator_.values.pop_back();
    };
    if (is_team_loop(stmt)) {
      const std::int64_t around = std::exchange(state.team_threads, threads_of(team_of(stmt)));
      return run([&](int lane) { return (first_thread_ + lane) % around / state.team_threads; },
                 state);
    }

    std::int64_t trips = 0;
    for (int lane = 0; lane < kLanes; ++lane) {
      const Wide own = state.active[lane] ? Wide{(*upper)[lane]} - (*lower)[lane] : 0;
      trips = static_cast<std::int64_t>(std::clamp<Wide>(own, trips, INT64_MAX));
    }
    if (trips == 0) return;
    const auto remaining =
        std::count(matters_.begin() + static_cast<std::ptrdiff_t>(depth), matters_.end(), true);
    if (shares_out_ && matters_[depth] && remaining == 1) {
      for (std::int64_t first = 0; first < trips; first += kLanes)
        run([&](int lane) { return first + lane; }, state);
      return;
    }
    const bool diverges = !is_uniform(*lower) || !is_uniform(*upper);
    std::int64_t taken = trips;
    if (!matters_[depth] && !diverges) {
      taken = 1;
    } else if (!is_exhaustive_) {
      const double share = std::pow(
          state.samples, 1.0 / static_cast<double>(std::max<std::ptrdiff_t>(remaining, 1)));
      const auto fair = static_cast<std::int64_t>(share);
      taken = std::min(trips, loop.level == Level::Serial
                                  ? std::max(fair, kFewestSamples)
                                  : std::clamp(fair, kFewestGridSamples, kMostGridSamples));
    }
    for (std::int64_t number = 0; number < taken; ++number) {
      const auto [iteration, weight] = sample_of(number, taken, trips);
      State inner = state;
      inner.weight *= weight;
      inner.samples /= static_cast<double>(taken);
      run([at = iteration](int) { return at; }, inner);
    }
  }

  /// An iteration, and how many it stands for.
  static std::pair<std::int64_t, double> sample_of(std::int64_t number, std::int64_t taken,
                                                   std::int64_t trips) {
    if (taken <= 2 && number == 0) return {0, static_cast<double>(trips - taken + 1)};
    if (taken == trips || number == 0) return {number, 1};
    if (number == taken - 1) return {trips - 1, 1};
    // The middle of each stretch, moved so that even and odd iterations take turns.
    const auto start = [&](std::int64_t n) {
      return 1 + static_cast<std::int64_t>(Wide{trips - 2} * (n - 1) / (taken - 2));
    };
    const std::int64_t length = start(number + 1) - start(number);
    const std::int64_t middle = start(number) + length / 2;
    return {middle - (length > 1 && (middle + number) % 2 != 0 ? 1 : 0),
            static_cast<double>(length)};
  }

  Evaluator& evaluator_;
  const Path& path_;
  std::function<void(const State&)> arrive_;
  std::vector<bool> matters_;
  std::int64_t first_thread_ = 0;
  bool is_exhaustive_ = false;
  bool shares_out_ = false;
};

std::vector<Expr> uses_of(const checker::Access& access) {
  std::vector<Expr> uses = access.index;
  uses.insert(uses.end(), access.conditions.begin(), access.conditions.end());
  return uses;
}

/// The largest parts of `expr` that do not depend on the counters `inner`.
void add_inputs(const Expr& expr, const std::vector<Sym>& inner, std::vector<Expr>& inputs) {
  if (std::ranges::any_of(inner, [&](const Sym& counter) { return mentions(expr, counter); }) ||
      contains(expr, [](const Expr& part) { return part.as<Load>() || is_float(part.type()); })) {
    for (const Expr& part : children(expr)) add_inputs(part, inner, inputs);
  } else if (!constant(expr)) {
    inputs.push_back(expr);
  }
}

/// All that decides which elements one execution touches.
std::vector<Expr> inputs_of(const Traffic& traffic) {
  std::vector<Expr> inputs;
  for (const checker::Access& access : traffic.accesses) {
    std::vector<Expr> uses = uses_of(access);
    std::vector<Sym> inner;
    for (const Enclosure& enclosure : access.path) {
      std::ranges::copy(expressions(enclosure.owner), std::back_inserter(uses));
      if (const auto* loop = as<For>(enclosure.owner)) inner.push_back(loop->counter);
    }
    for (const Expr& use : uses) add_inputs(use, inner, inputs);
  }
  return inputs;
}

/// Adds the elements that the active lanes touch.
void add_elements(const Evaluator& evaluator, const checker::Access& access, const State& state,
                  Request& request) {
  std::optional<Lanes> offset = uniform(0);
  for (std::size_t d = 0; offset && d < access.index.size(); ++d) {
    const std::optional<Lanes> index = evaluator.of(access.index[d]);
    const std::optional<Lanes> extent = d == 0 ? uniform(0) : evaluator.of(access.buffer->shape[d]);
    if (!index || !extent) {
      offset.reset();
      break;
    }
    offset =
        each([&](int lane) { return Wide{(*offset)[lane]} * (*extent)[lane] + (*index)[lane]; });
    request.row_length = std::max<std::int64_t>((*extent)[0], 1);
  }
  request.has_addresses = request.has_addresses && offset;
  request.is_sure = request.is_sure && state.is_sure;
  for (int lane = 0; lane < kLanes; ++lane) {
    if (state.active[lane]) request.elements.push_back({lane, offset ? (*offset)[lane] : 0});
  }
}

}  // namespace

void sample_requests(const Traffic& traffic, std::int64_t block_threads, const Substitution& sizes,
                     const std::function<void(const Request&)>& visit) {
  Evaluator evaluator(sizes);
  const std::vector<Expr> inputs = inputs_of(traffic);
  std::map<std::pair<std::uint64_t, std::vector<Lanes>>, Request> requests;
  const bool is_once_for_team = traffic.is_tile() || traffic.is_by_first_thread;
  const Team team = team_at(traffic.path);
  Walker walker(evaluator, traffic.path, inputs, [&](State state) {
    if (traffic.is_by_first_thread && team != Team::Thread) state.active &= Mask(1);
    std::vector<Lanes> values;
    values.reserve(inputs.size());
    for (const Expr& input : inputs) values.push_back(evaluator.of(input).value_or(Lanes()));
    Request& request = requests[{state.active.to_ullong(), std::move(values)}];
    request.is_sure = request.is_sure && state.is_sure;
    if (std::exchange(request.weight, request.weight + state.weight) > 0) return;
    for (const checker::Access& access : traffic.accesses) {
      Walker inside(evaluator, access.path, uses_of(access), [&](State inner) {
        for (const Expr& condition : access.conditions) walker.require(condition, true, inner);
        add_elements(evaluator, access, inner, request);
      });
      inside.exhaust(state, traffic.is_tile());
    }
  });

  const std::int64_t team_threads = team == Team::Block ? block_threads : threads_of(team);
  const std::int64_t step = std::max(is_once_for_team ? team_threads : 0, kWarpThreads);
  const double samples = (traffic.is_tile() ? kTileSamples : kSamples) * static_cast<double>(step) /
                         static_cast<double>(block_threads);
  for (std::int64_t first = 0; first < block_threads; first += step)
    walker.sample(first, {.samples = samples, .team_threads = block_threads});
  for (const auto& [values, request] : requests) {
    if (!request.elements.empty()) visit(request);
  }
}

double count_executions(const Path& path, const Substitution& sizes) {
  Evaluator evaluator(sizes);
  double count = 0;
  Walker(evaluator, path, {}, [&](const State& state) {
    count += state.weight;
  }).sample(0, {.samples = kSamples});
  return count;
}

}  // namespace lw::backends::cuda
