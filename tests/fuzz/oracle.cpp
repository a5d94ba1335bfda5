#include "tests/fuzz/oracle.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cfenv>
#include <cmath>

#include "runner/random.h"

namespace lw::fuzz {
namespace {

using ir::Scalar;
using ir::Type;

constexpr std::int64_t kMostOriginalSteps = 4000;
constexpr std::int64_t kMostScheduledSteps = 400000;
/// Each array has room for negative subscripts, and for any shape that a move declares.
constexpr std::int64_t kBefore = 24;
constexpr std::int64_t kAfter = 456;

enum class Data : std::uint8_t {
  Whole,    ///< Small whole numbers.
  Rough,    ///< Floats that round; integers of a few digits.
  Extreme,  ///< Also NaN, infinities and both zeros; integers whose sums need their order.
};

struct Plan {
  int n;
  int m;
  Data data;
  bool overlaps = false;
};

constexpr std::array<Plan, 13> kPlans = {{{0, 3, Data::Whole},
                                          {3, 0, Data::Whole},
                                          {-3, 4, Data::Whole},
                                          {4, -5, Data::Whole},
                                          {1, 1, Data::Whole},
                                          {2, 5, Data::Extreme},
                                          {5, 3, Data::Whole},
                                          {4, 4, Data::Extreme},
                                          {7, 6, Data::Rough},
                                          {8, 8, Data::Whole},
                                          {18, 2, Data::Rough},
                                          {3, 17, Data::Whole},
                                          {9, 9, Data::Rough, true}}};

Scalar draw(runner::Random& random, Type type, Data data, std::int64_t position) {
  const auto whole = static_cast<int>(random.below(7)) - 3;
  if (ir::is_float(type)) {
    if (data == Data::Whole) return {.real = static_cast<double>(whole)};
    if (data == Data::Extreme && random.one_in(4))
      return {.real = random.pick<double>({NAN, INFINITY, -INFINITY, 0.0, -0.0, -0.0})};
    const double rough = whole + static_cast<double>(random.below(9973)) / 9973;
    return {.real = type == Type::F32 ? static_cast<float>(rough) : rough};
  }
  ir::Wide value = data == Data::Whole ? whole : whole * 37 + static_cast<int>(random.below(37));
  if (data == Data::Extreme) value += ir::highest(type) / 4 * (position % 2 == 0 ? 3 : -3);
  return ir::from_bits(static_cast<std::int64_t>(value), type);
}

/// `n`, `m` and the stride `ld` are sizes, and `key` holds subscripts.
ir::Inputs make_inputs(const ir::Kernel& kernel, const Plan& plan, runner::Random& random) {
  ir::Inputs inputs;
  for (const ir::Sym& parameter : kernel.parameters) {
    ir::Argument& argument = inputs.arguments.emplace_back();
    const std::string& name = parameter->name;
    const Type type = parameter->type;
    if (parameter->role != ir::Role::Array) {
      const int size =
          name == "n" ? plan.n : plan.m + (name == "m" ? 0 : random.pick<int>({0, 0, 1, 2, -1}));
      const bool is_size = name == "n" || name == "m" || name == "ld";
      argument.value = is_size ? Scalar{ir::is_unsigned(type) ? std::max(size, 0) : size}
                               : draw(random, type, std::min(plan.data, Data::Rough), 0);
      continue;
    }
    for (std::size_t i = 0; plan.overlaps && i + 1 < inputs.arguments.size(); ++i) {
      const ir::Sym& other = kernel.parameters[i];
      if (other->type != type || !kernel.may_overlap(parameter, other) || name == "key" ||
          other->name == "key" || random.one_in(3))
        continue;
      argument = inputs.arguments[i];
      argument.start += random.pick<int>({0, 0, 1, -1, 3, 8, 9});
    }
    if (argument.end > 0) continue;
    argument.begin = static_cast<std::int64_t>(inputs.memory.size());
    argument.start = argument.begin + kBefore;
    argument.end = argument.start + kAfter;
    for (std::int64_t position = -kBefore; position < kAfter; ++position) {
      const Scalar value =
          name == "key" ? Scalar{random.below(8)} : draw(random, type, plan.data, position);
      inputs.memory.push_back({ir::to_bits(value, type)});
    }
  }
  return inputs;
}

/// Also says whether all its floating-point arithmetic was exact.
std::pair<ir::Execution, bool> run(const ir::Kernel& kernel, const ir::Inputs& inputs,
                                   std::int64_t most_steps) {
  std::feclearexcept(FE_ALL_EXCEPT);
  ir::Execution execution = ir::interpret(kernel, inputs, most_steps);
  const bool is_exact = std::fetestexcept(FE_ALL_EXCEPT) == 0;
  return {std::move(execution), is_exact};
}

/// One trial of one scheduled kernel.
class Check {
 public:
  Check(const ir::Kernel& kernel, const Trial& trial) : kernel_(kernel), trial_(trial) {
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i)
      values_.emplace_back(kernel.parameters[i], trial.inputs.arguments[i].value);
  }

  bool holds(const std::vector<ir::Fact>& facts) const {
    return std::ranges::all_of(facts,
                               [&](const ir::Fact& fact) { return of(fact.condition).integer; });
  }

  bool keeps_declarations() const {
    if (!holds(kernel_.declared)) return false;
    for (std::size_t i = 0; i < kernel_.parameters.size(); ++i) {
      if (!keeps_declarations(kernel_.parameters[i], trial_.inputs.arguments[i])) return false;
    }
    return true;
  }

  MaybeFinding difference(const ir::Execution& scheduled) const {
    constexpr std::array kKinds = {
        "",    "out of bounds", "uninitialised read", "undefined arithmetic", "broken precondition",
        "race"};
    if (scheduled.ending != ir::Ending::Returned)
      return finding(kKinds.at(static_cast<std::size_t>(scheduled.ending)), scheduled.fault);
    if (kernel_.result &&
        !agree(trial_.original.result.value(), scheduled.result.value(), *kernel_.result))
      return finding("wrong result", "the returned value differs");
    for (std::size_t i = 0; i < kernel_.parameters.size(); ++i) {
      if (MaybeFinding found =
              difference(*kernel_.parameters[i], trial_.inputs.arguments[i], scheduled))
        return found;
    }
    return {};
  }

 private:
  Scalar of(const ir::Expr& expr) const { return ir::evaluate(expr, values_).value_or(Scalar()); }

  /// The number of elements in its declared shape, if it has one.
  std::optional<ir::Wide> length(const ir::Symbol& array) const {
    ir::Wide product = 1;
    for (const ir::Expr& extent : array.shape) {
      if (!extent) return std::nullopt;
      product *= std::max<ir::Wide>(of(extent).integer, 0);
    }
    return product;
  }

  bool keeps_declarations(const ir::Sym& array, const ir::Argument& argument) const {
    if (array->role != ir::Role::Array) return true;
    for (std::size_t i = 0; i < kernel_.parameters.size(); ++i) {
      const ir::Sym& other = kernel_.parameters[i];
      if (other != array && trial_.inputs.arguments[i].end == argument.end &&
          !kernel_.may_overlap(array, other))
        return false;
    }
    const auto shape = length(*array);
    if (!shape && kernel_.ranges.empty()) return true;
    if (shape.value_or(0) > argument.end - argument.start) return false;
    for (std::int64_t at = argument.begin; at < argument.end; ++at) {
      if (!trial_.original.memory[static_cast<std::size_t>(at)].was_accessed()) continue;
      if (shape && (at < argument.start || at - argument.start >= *shape)) return false;
      const Scalar value =
          ir::from_bits(trial_.inputs.memory[static_cast<std::size_t>(at)].bits, array->type);
      for (const ir::ValueRange& range : kernel_.ranges) {
        const auto ascends = [](const Scalar& a, const Scalar& b) {
          return a.integer <= b.integer && a.real <= b.real;
        };
        if (range.array == array &&
            !(ascends(of(range.low), value) && ascends(value, of(range.high))))
          return false;
      }
    }
    return true;
  }

  bool agree(const Scalar& a, const Scalar& b, Type type) const {
    if (!ir::is_float(type)) return a.integer == b.integer;
    if (std::isnan(a.real) && std::isnan(b.real)) return true;
    return a.real == b.real &&
           (!kernel_.allowed.empty() || std::signbit(a.real) == std::signbit(b.real));
  }

  MaybeFinding difference(const ir::Symbol& array, const ir::Argument& argument,
                          const ir::Execution& scheduled) const {
    const ir::Wide shape = array.role == ir::Role::Array ? length(array).value_or(0) : 0;
    for (std::int64_t at = argument.begin; at < argument.end; ++at) {
      const ir::Cell& old = trial_.original.memory[static_cast<std::size_t>(at)];
      const ir::Cell& next = scheduled.memory[static_cast<std::size_t>(at)];
      if (!old.was_accessed() && !next.was_accessed()) continue;
      const std::int64_t offset = at - argument.start;
      const auto element = [&] { return fmt::format("{}[{}]", array.name, offset); };
      if (next.was_written() && !old.was_written()) return finding("new write", element());
      if (!old.was_accessed() && (offset < 0 || offset >= shape))
        return finding("new read", element());
      if (old.bits == next.bits) continue;
      const Scalar wanted = ir::from_bits(old.bits, array.type);
      const Scalar got = ir::from_bits(next.bits, array.type);
      if (agree(wanted, got, array.type)) continue;
      return finding("wrong result",
                     fmt::format("{} is {}, not {}", element(), ir::to_string(got, array.type),
                                 ir::to_string(wanted, array.type)));
    }
    return {};
  }

  Finding finding(const std::string& kind, std::string details) const {
    for (const auto& [symbol, value] : values_) {
      if (symbol->role == ir::Role::Parameter)
        details += fmt::format(", {} = {}", symbol->name, ir::to_string(value, symbol->type));
    }
    return {kind, std::move(details)};
  }

  const ir::Kernel& kernel_;
  const Trial& trial_;
  ir::Valuation values_;
};

}  // namespace

Oracle::Oracle(const ir::Kernel& as_read) {
  const bool has_floats = std::ranges::any_of(as_read.parameters, ir::is_float, &ir::Symbol::type);
  runner::Random random;
  for (Plan plan : kPlans) {
    // Milder data may avoid an overflow.
    for (const Data data : {plan.data, Data::Whole}) {
      plan.data = data;
      ir::Inputs inputs = make_inputs(as_read, plan, random);
      auto [original, is_exact] = run(as_read, inputs, kMostOriginalSteps);
      if (original.ending == ir::Ending::Arithmetic) continue;
      if (original.ending == ir::Ending::Returned) {
        trials_.push_back({std::move(inputs), std::move(original),
                           is_exact && !(data == Data::Extreme && has_floats), plan.overlaps});
      }
      break;
    }
  }
}

Comparison Oracle::compare(const ir::Kernel& scheduled) const {
  Comparison comparison;
  const bool may_round = !scheduled.allowed.empty();
  for (const Trial& trial : trials_) {
    const Check check(scheduled, trial);
    if ((may_round && !trial.is_exact) || !check.keeps_declarations()) continue;
    if (trial.has_overlap || !check.holds(scheduled.guarded)) {
      if (!may_round) comparison.agreed.push_back(&trial);
      continue;
    }
    const auto [execution, is_exact] = run(scheduled, trial.inputs, kMostScheduledSteps);
    if (execution.ending == ir::Ending::GaveUp) continue;
    MaybeFinding found = check.difference(execution);
    if (found && may_round && !is_exact) continue;
    if (found) return {std::move(found)};
    comparison.agreed.push_back(&trial);
    comparison.did_work = comparison.did_work || scheduled.result ||
                          std::ranges::any_of(execution.memory, &ir::Cell::was_written);
  }
  return comparison;
}

}  // namespace lw::fuzz
