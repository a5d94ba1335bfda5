#include "checker/equiv/testing.h"

#include <algorithm>
#include <array>

#include "checker/equiv/samples.h"

namespace lw::checker::equiv {
namespace {

using ir::OptIn;

constexpr std::int64_t kStepsOfOneRun = 400'000;
constexpr std::int64_t kStepsOfAllRuns = 2'000'000;
constexpr Wide kLongestArray = 1 << 24;
constexpr std::array kSizes = {0,  1,  2,  3,  4,  5,  -1, 7,   8,   9,   12,  16,  17,
                               24, 31, 32, 33, 48, 64, 67, 100, 128, 131, 259, 1031};
constexpr std::array kFlavours = {Flavour::Natural, Flavour::Small, Flavour::Rough, Flavour::Edges,
                                  Flavour::Extremes};

using Place = std::pair<std::size_t, Wide>;

struct Input {
  Placement placement;
  std::vector<Wide> scalars;
  std::map<Place, Wide> elements;
  std::optional<Flavour> flavour;  ///< Of the other elements; without one they are plain.
  std::uint64_t seed = 0;
};

class Tester {
 public:
  Tester(const Pair& pair, const std::vector<OptIn>& allowed) : pair_(pair) {
    for (const OptIn opt_in : allowed) {
      may_round_ = may_round_ || opt_in != OptIn::Finite;
      may_ignore_specials_ = may_ignore_specials_ || opt_in != OptIn::Contract;
    }
  }

  std::int64_t steps = 0;
  std::size_t agreements = 0;
  bool accepts_any_call = false;  ///< Even one on which they agree is an example then.

  /// Adds the elements that it looked at to the input.
  std::optional<Example> run(Input& input) {
    Terms terms(may_ignore_specials_ ? std::vector{OptIn::Finite} : std::vector<OptIn>());
    std::vector<Term> arguments(pair_.size());
    for (std::size_t p = 0; p < pair_.size(); ++p) {
      if (pair_.uses[p] == Use::Array) continue;
      const Wide value = input.scalars[p] = input.scalars[input.placement[p]];
      arguments[p] = terms.constant(pair_.parameter(p).type, value);
      const bool fits = arguments[p]->is_float()
                            ? !(may_ignore_specials_ && arguments[p]->is_special)
                            : pair_.ranges[p].low <= value && value <= pair_.ranges[p].high;
      if (!fits) return std::nullopt;
    }
    Entry entry(terms, pair_, input.placement, arguments);
    entry.contents = [&](std::size_t array, Wide address) {
      const auto [element, is_new] = input.elements.try_emplace({array, address});
      if (is_new) element->second = invented(entry, input, array, address);
      return element->second;
    };
    Machine first(entry, pair_.first, kStepsOfOneRun);
    Machine second(entry, pair_.second, 4 * kStepsOfOneRun);
    if (entry.is_impossible() || !finishes(first) || !first.faults.empty()) return std::nullopt;
    const bool has_finished = finishes(second);
    if (entry.is_impossible()) return std::nullopt;
    if (!has_finished) {
      second.result = first.result;
      std::erase_if(second.faults,
                    [](const Fault& fault) { return fault.kind == Fault::Kind::Misread; });
    }
    if (accepts_any_call) return example(entry, input, first, second, {Mismatch::Kind::Fault});
    Ledger ledger{.work_left = 1};
    const std::optional<Mismatch> mismatch = find_mismatch(entry, ledger, {}, first, second);
    if (!mismatch) {
      agreements += has_finished ? 1 : 0;
      return std::nullopt;
    }
    const bool is_access =
        mismatch->kind == Mismatch::Kind::Read || mismatch->kind == Mismatch::Kind::Write;
    const bool is_excused =
        (may_round_ && (first.has_rounded || second.has_rounded) && !is_access) ||
        (may_ignore_specials_ && (first.has_left_finite || second.has_left_finite));
    if (is_excused || (!has_finished && mismatch->kind >= Mismatch::Kind::Element))
      return std::nullopt;
    return example(entry, input, first, second, *mismatch);
  }

  /// As many values as possible become plain, and sizes small.
  Example shrunk(Input input, Example best) {
    steps = 0;
    input.flavour.reset();
    const auto accepts = [&](Input trial) {
      const std::optional<Example> found = steps < kStepsOfAllRuns ? run(trial) : std::nullopt;
      if (!found || found->kind != best.kind) return false;
      best = *found;
      input = std::move(trial);
      return true;
    };
    for (std::size_t p = 0; p < pair_.size(); ++p) {
      for (Wide size = 0; pair_.uses[p] == Use::Size && size < std::min<Wide>(input.scalars[p], 70);
           ++size) {
        Input trial = input;
        trial.scalars[p] = size;
        if (accepts(trial)) break;
      }
    }
    std::vector<Place> places;
    for (const auto& element : input.elements) places.push_back(element.first);
    const auto clear = [&](const auto& self, std::size_t begin, std::size_t end) -> void {
      Input trial = input;
      for (std::size_t i = begin; i < end; ++i) trial.elements.erase(places[i]);
      if (accepts(trial) || end - begin <= 1 || steps >= kStepsOfAllRuns) return;
      self(self, (begin + end) / 2, end);
      self(self, begin, (begin + end) / 2);
    };
    clear(clear, 0, places.size());
    return best;
  }

  /// Rows that are far apart, and different for each stride.
  void choose_strides(Input& input) const {
    Wide largest = 0;
    for (std::size_t p = 0; p < pair_.size(); ++p) {
      if (pair_.uses[p] == Use::Size) largest = std::max(largest, input.scalars[p]);
    }
    Wide next = 64 * (1 + largest / 16);
    for (std::size_t p = 0; p < pair_.size(); ++p) {
      if (pair_.uses[p] != Use::Stride) continue;
      input.scalars[p] = std::clamp(next, pair_.ranges[p].low, pair_.ranges[p].high);
      const auto shares_an_array = [&](const auto& strides) {
        return strides.size() > 1 && std::ranges::count(strides, p) > 0;
      };
      next = std::ranges::any_of(pair_.strides, shares_an_array) ? next * (largest + 3) : next + 64;
    }
  }

 private:
  bool finishes(Machine& machine) {
    bool has_finished = true;
    try {
      machine.run(machine.kernel().body);
    } catch (const Stuck&) {
      has_finished = false;
    }
    steps += machine.steps + 100;
    return has_finished;
  }

  Wide invented(const Entry& entry, const Input& input, std::size_t array, Wide address) const {
    const Type type = pair_.parameter(array).type;
    const ir::Interval& range = entry.ranges[array];
    const std::uint64_t seed =
        scrambled(scrambled(input.seed, array), static_cast<std::uint64_t>(address));
    Wide value = input.flavour ? sample(type, range, *input.flavour, seed)
                               : std::clamp<Wide>(0, range.low, range.high);
    for (const auto& [low, high] : entry.bounds[array]) {
      if (!low->is_float()) continue;
      if (!(real_value(value, type) >= real_value(low->value, type))) value = low->value;
      if (real_value(value, type) > real_value(high->value, type)) value = high->value;
    }
    return value;
  }

  std::optional<Example> example(Entry& entry, const Input& input, Machine& first, Machine& second,
                                 const Mismatch& mismatch) const {
    if (mismatch.kind == Mismatch::Kind::Misread) return std::nullopt;
    Example found{
        input.placement,
        input.scalars,
        std::vector<Example::Array>(pair_.size()),
        mismatch.kind,
        mismatch.array,
        mismatch.address != nullptr ? static_cast<std::int64_t>(mismatch.address->value) : 0,
        mismatch.fault,
        mismatch.where};
    std::map<std::size_t, ir::Interval> extents;
    const auto cover = [&](std::size_t array, Wide address) {
      ir::Interval& extent =
          extents.try_emplace(array, ir::Interval{address, address}).first->second;
      extent = {std::min(extent.low, address), std::max(extent.high, address)};
    };
    for (const Touch& touch : first.touches) {
      cover(touch.array, touch.address->value);
      found.arrays[touch.array].is_written |= touch.is_write;
    }
    for (std::size_t p = 0; p < pair_.size(); ++p) {
      for (const Term length : {first.declared_length(p), second.declared_length(p)}) {
        if (length == nullptr || length->value <= 0) continue;
        cover(input.placement[p], 0);
        cover(input.placement[p], length->value - 1);
      }
    }
    // A store between the first kernel's elements shows in a real run only by its value.
    const auto own = extents.find(found.array);
    if (found.kind == Mismatch::Kind::Write && found.arrays[found.array].is_written &&
        own->second.low <= found.address && found.address <= own->second.high) {
      if (first.peek(found.array, mismatch.address) == second.peek(found.array, mismatch.address))
        return std::nullopt;
      found.kind = Mismatch::Kind::Element;
    }
    for (const auto& [array, extent] : extents) {
      if (extent.high - extent.low > kLongestArray) return std::nullopt;
      Example::Array& contents = found.arrays[array];
      contents.start = static_cast<std::int64_t>(extent.low);
      contents.usual = invented(entry, {}, array, 0);
      contents.elements.assign(static_cast<std::size_t>(extent.high - extent.low + 1),
                               contents.usual);
      for (auto at = input.elements.lower_bound({array, extent.low});
           at != input.elements.upper_bound({array, extent.high}); ++at)
        contents.elements[static_cast<std::size_t>(at->first.second - extent.low)] = at->second;
    }
    return found;
  }

  const Pair& pair_;
  bool may_round_ = false;
  bool may_ignore_specials_ = false;
};

/// One size is the `rank`th of the list, and the others are no later in it.
Input random_input(const Pair& pair, const Placement& placement, std::size_t rank,
                   std::uint64_t round) {
  Input input{placement,
              std::vector<Wide>(pair.size()),
              {},
              kFlavours.at(round % kFlavours.size()),
              scrambled(rank, round)};
  for (std::size_t p = 0; p < pair.size(); ++p) {
    const ir::Interval& range = pair.ranges[p];
    const std::uint64_t dice = scrambled(input.seed, p);
    const bool is_largest =
        round < kFlavours.size() || std::ranges::count(pair.uses, Use::Size) == 1 || dice % 3 == 0;
    const Wide size = kSizes.at(is_largest ? rank : (dice >> 8) % (rank + 1));
    input.scalars[p] = pair.uses[p] == Use::Size
                           ? std::clamp(size, range.low, range.high)
                           : sample(pair.parameter(p).type, range, *input.flavour, dice);
  }
  return input;
}

/// The value of a term that is made of those in `known`, or of others that are plain.
Wide value_under(Term term, const std::map<Term, Wide, Earlier>& known) {
  Circuit circuit({term});
  std::vector<Wide> values;
  for (const Term input : circuit.inputs())
    values.push_back(known.contains(input) ? known.at(input) : plainest(input));
  return circuit.run(values);
}

}  // namespace

Tested test(const Pair& pair, const std::vector<OptIn>& allowed) {
  constexpr std::uint64_t kRounds = 10;
  Tester tester(pair, allowed);
  std::size_t agreements = 0;
  const std::vector<Placement> placements = pair.placements();
  for (const Placement& placement : placements) {
    const bool is_apart = &placement == &placements.front();
    const std::int64_t limit =
        tester.steps + kStepsOfAllRuns / (is_apart ? 4 : 8 * std::ssize(placements));
    for (std::size_t rank = 0; rank < kSizes.size(); ++rank) {
      for (std::uint64_t round = 0; round < kRounds && tester.steps < limit; ++round) {
        Input input = random_input(pair, placement, rank, round);
        tester.choose_strides(input);
        if (const auto found = tester.run(input)) return {tester.shrunk(input, *found)};
      }
    }
    if (is_apart) agreements = tester.agreements;
  }
  return {std::nullopt, agreements};
}

std::vector<Example> ordinary_calls(const Pair& pair) {
  Tester tester(pair, {});
  tester.accepts_any_call = true;
  std::vector<Example> calls;
  for (const int size : {17, 64, 67, 131}) {
    const auto rank = static_cast<std::size_t>(std::ranges::find(kSizes, size) - kSizes.begin());
    Input input = random_input(pair, pair.placements().front(), rank, 0);
    input.flavour.reset();
    tester.choose_strides(input);
    if (const auto call = tester.run(input)) calls.push_back(*call);
  }
  return calls;
}

std::optional<Example> follow_up(const Entry& entry, const std::vector<Assignment>& suspects,
                                 const std::vector<OptIn>& allowed) {
  const Pair& pair = entry.pair;
  Tester tester(pair, allowed);
  std::vector<Assignment> all = suspects;
  all.emplace_back();
  for (const Assignment& suspect : all) {
    for (std::uint64_t round = 0; round < (suspect.empty() ? 40 : 4); ++round) {
      std::map<Term, Wide, Earlier> known(suspect.begin(), suspect.end());
      Input input = random_input(pair, entry.placement, 0, round - 1);
      if (round == 0) input.flavour.reset();
      for (std::size_t p = 0; p < pair.size(); ++p) {
        const Term argument = entry.arguments[p];
        if (argument == nullptr) continue;
        if (argument->is_constant() || known.contains(argument)) {
          input.scalars[p] = value_under(argument, known);
        } else if (pair.uses[p] == Use::Size) {
          input.scalars[p] = std::max(argument->range.high - round, argument->range.low);
        }
      }
      tester.choose_strides(input);
      for (std::size_t p = 0; p < pair.size(); ++p) {
        if (entry.arguments[p] != nullptr && input.placement[p] == p)
          known[entry.arguments[p]] = input.scalars[p];
      }
      for (const auto& [leaf, value] : suspect) {
        if (leaf->form == Form::Element)
          input.elements[{static_cast<std::size_t>(leaf->value),
                          value_under(leaf->operands[0], known)}] = value;
      }
      if (const auto found = tester.run(input)) return tester.shrunk(input, *found);
      if (tester.steps > kStepsOfAllRuns) return std::nullopt;
    }
  }
  return std::nullopt;
}

}  // namespace lw::checker::equiv
