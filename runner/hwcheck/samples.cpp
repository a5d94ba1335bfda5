#include "runner/hwcheck/samples.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "ir/interpret.h"
#include "runner/hwcheck/settings.h"
#include "runner/hwcheck/values.h"

namespace lw::runner::hwcheck {
namespace {

using namespace ir;

constexpr std::int64_t kElementsBeforePointer = 20;
constexpr std::int64_t kMostElements = 1 << 15;
constexpr std::int64_t kMostSteps = 1 << 20;
/// Beyond `kFewestSamples`, an instruction gets no more once its description has run this long.
constexpr std::int64_t kStepBudget = 1 << 17;
constexpr std::size_t kFewestSamples = 12;
constexpr std::size_t kRandomSamples = 60;
constexpr std::size_t kApproximatedValues = 1 << 15;
constexpr std::size_t kScalarAttempts = 20;

/// How a sample is filled at first.
enum class Theme : std::uint8_t {
  Distinct,  ///< No two elements alike, so that a wrong lane, count or immediate shows.
  Grid,      ///< Lane by lane, every pair of edges.
  TwoEdges,  ///< Nothing but two edges, as sums of products and horizontal operations need.
  Sparse,    ///< Moderate, but for a few elements.
  Mixed,
  Bits,
  Moderate,
};

/// What is tried next while the description is undefined.
enum class Retreat : std::uint8_t { None, OneOperand, Sparse, Moderate, Count, Small, Binary };
constexpr int kRetreats = 7;

class Sampler {
 public:
  explicit Sampler(const Check& check) : check_(check) {
    for (std::size_t o = 0; o < check.description.parameters.size(); ++o) {
      const Operand& operand = check.operands[o];
      if (operand.kind == Kind::Row || operand.kind == Kind::Tile)
        lanes_ =
            std::min(lanes_ == 1 ? SIZE_MAX : lanes_, static_cast<std::size_t>(operand.elements));
      if (operand.is_result || !operand.values.empty()) continue;
      if (operand.kind == Kind::Row && operand.declared->type == Type::Bool) {
        mask_lanes_ = static_cast<std::size_t>(operand.elements);
      } else {
        data_.push_back(o);
      }
    }
  }

  Samples make(int effort) {
    sweep_ = check_.variants.size();
    for (const Operand& operand : check_.operands) sweep_ = std::max(sweep_, operand.values.size());
    std::size_t count = std::max(grid_samples() + kRandomSamples, sweep_);
    sweep_ = std::max(sweep_, mask_patterns());
    count += sweep_;
    if (check_.is_approximate) count = std::max(count, kApproximatedValues / lanes_);
    count *= static_cast<std::size_t>(effort);
    const std::size_t fewest = std::max(kFewestSamples, 2 * check_.variants.size());
    for (turn_ = 0; turn_ < count && samples_.mistake.empty(); ++turn_) {
      if (turn_ >= fewest && steps_ > kStepBudget * effort) break;
      const Theme theme = next_theme();
      left_bounds_ = false;
      int retreat = 0;
      while (retreat < kRetreats && !attempt(theme, static_cast<Retreat>(retreat))) ++retreat;
      if (retreat == kRetreats && left_bounds_ && room_ < 64) room_ *= 4;
    }
    return std::move(samples_);
  }

 private:
  std::size_t grid_samples() const {
    const std::size_t points = data_.size() > 1 ? kEdgeCount * kEdgeCount : kEdgeCount;
    return (points + lanes_ - 1) / lanes_;
  }

  Theme next_theme() {
    constexpr std::array kCycle = {Theme::Mixed, Theme::TwoEdges, Theme::Moderate, Theme::Sparse,
                                   Theme::Bits,  Theme::TwoEdges, Theme::Mixed};
    if (swept_ < sweep_ && (turn_ % 2 == 0 || themed_ >= grid_samples() + kRandomSamples)) {
      choice_ = swept_++;
      return Theme::Distinct;
    }
    choice_ = themed_++;
    if (choice_ % 4 != 0 && grid_turns_ < grid_samples()) {
      grid_start_ = grid_turns_++ * lanes_;
      return Theme::Grid;
    }
    const Theme theme = kCycle[(choice_ - grid_turns_) % kCycle.size()];
    if (theme == Theme::TwoEdges) two_edges_ = {two_edges_[0] + 1, random_.next()};
    return theme;
  }

  /// All of them for a few lanes; else each prefix, suffix and single lane.
  std::size_t mask_patterns() const {
    return mask_lanes_ <= 8 ? std::size_t{1} << mask_lanes_
                            : 3 * (mask_lanes_ + 1) + kRandomSamples;
  }

  bool mask_lane(std::size_t lane) {
    const std::size_t pattern = choice_ % mask_patterns();
    if (mask_lanes_ <= 8) return (pattern >> lane & 1) != 0;
    const std::size_t place = pattern % (mask_lanes_ + 1);
    switch (pattern / (mask_lanes_ + 1)) {
      case 0: return lane < place;
      case 1: return lane >= place;
      case 2: return lane == place;
      default: return random_.one_in(2);
    }
  }

  /// The bits of an element of the `rank`th data operand.
  std::int64_t element(Type type, std::size_t rank, std::size_t lane, Theme theme,
                       Retreat retreat) {
    if (check_.instruction->own_rounding && is_float(type))
      return draw(type, Spread::Whole, random_);
    if (retreat == Retreat::OneOperand && rank == data_.size() - 1 - choice_ % data_.size())
      return draw(type, Spread::Count, random_);
    switch (retreat) {
      case Retreat::Sparse: theme = Theme::Sparse; break;
      case Retreat::Moderate: theme = Theme::Moderate; break;
      case Retreat::Count: return draw(type, Spread::Count, random_);
      case Retreat::Small: return draw(type, Spread::Small, random_);
      case Retreat::Binary: return draw(type, Spread::Binary, random_);
      default: break;
    }
    const std::size_t point = grid_start_ + lane;
    switch (theme) {
      case Theme::Distinct:
        return draw(type, is_float(type) ? Spread::Moderate : Spread::Bits, random_);
      case Theme::Grid:
        return edge(type, rank == 0 ? point : rank == 1 ? point / kEdgeCount : random_.next());
      case Theme::TwoEdges: return edge(type, two_edges_[random_.one_in(4) ? 1 : 0]);
      case Theme::Sparse:
        return draw(type, random_.one_in(lanes_) ? Spread::Mixed : Spread::Moderate, random_);
      case Theme::Mixed: return draw(type, Spread::Mixed, random_);
      case Theme::Bits: return draw(type, Spread::Bits, random_);
      case Theme::Moderate: break;
    }
    return draw(type, Spread::Moderate, random_);
  }

  std::size_t rank_of(std::size_t operand) const {
    return static_cast<std::size_t>(std::ranges::find(data_, operand) - data_.begin());
  }

  const Variant& variant() const { return check_.variants[choice_ % check_.variants.size()]; }

  /// Counts take each value in turn, and the first samples take the extremes.
  std::int64_t listed_value(const std::vector<std::int64_t>& values, bool in_turn,
                            Retreat retreat) {
    const std::int64_t reach = retreat >= Retreat::Small      ? 8
                               : retreat >= Retreat::Moderate ? 64
                               : variant().is_wide            ? INT64_MAX
                                                              : INT32_MAX;
    auto begin = std::ranges::lower_bound(values, -reach);
    auto end = std::ranges::upper_bound(values, reach);
    if (begin == end) return values.front();
    const auto size = static_cast<std::size_t>(end - begin);
    if (in_turn && choice_ < size) return *(end - 1 - static_cast<std::ptrdiff_t>(choice_));
    if (turn_ == 0 || random_.one_in(3)) return *(end - 1);
    return *(begin + static_cast<std::ptrdiff_t>(random_.below(size)));
  }

  std::optional<Valuation> scalars(Theme theme, Retreat retreat) {
    for (std::size_t tried = 0; tried < kScalarAttempts; ++tried) {
      Valuation values;
      bool in_turn = tried == 0;
      for (std::size_t o = 0; o < check_.operands.size(); ++o) {
        const Operand& operand = check_.operands[o];
        const Type type = operand.declared->type;
        Scalar value;
        if (operand.is_immediate) {
          value.integer = variant().literals[o];
        } else if (!operand.values.empty()) {
          value.integer = listed_value(operand.values, std::exchange(in_turn, false), retreat);
        } else if (operand.kind == Kind::Scalar) {
          const Theme own = theme == Theme::Grid && lanes_ > 1 ? Theme::Mixed : theme;
          value = from_bits(element(type, rank_of(o), 0, own, retreat), type);
        }
        values.emplace_back(operand.declared, value);
      }
      if (admits(*check_.instruction, values) && solve_settings(check_, values)) return values;
    }
    samples_.last_fault = "the preconditions or settings could not be met";
    return std::nullopt;
  }

  Inputs fill(const Valuation& values, Theme theme, Retreat retreat) {
    Inputs inputs;
    bool is_first_mask = true;
    for (std::size_t o = 0; o < check_.description.parameters.size(); ++o) {
      const Operand& operand = check_.operands[o];
      const bool is_pointer = operand.kind == Kind::Pointer;
      const std::int64_t begin = std::ssize(inputs.memory);
      const std::int64_t start = begin + (is_pointer ? kElementsBeforePointer : 0);
      const std::int64_t end =
          start +
          (is_pointer ? std::min(operand.elements * room_, kMostElements) : operand.elements);
      inputs.arguments.push_back({values[o].second, begin, start, end});
      inputs.memory.resize(static_cast<std::size_t>(end));
      if (operand.is_result || operand.kind == Kind::Scalar) continue;
      const Type type = operand.declared->type;
      const bool is_mask =
          operand.kind == Kind::Row && type == Type::Bool && std::exchange(is_first_mask, false);
      const std::size_t rank = rank_of(o);
      for (std::int64_t at = begin; at < end; ++at) {
        const auto lane = static_cast<std::size_t>(at - start);
        inputs.memory[static_cast<std::size_t>(at)].bits =
            is_mask              ? (mask_lane(lane) ? 1 : 0)
            : type == Type::Bool ? draw(type, Spread::Bits, random_)
                                 : element(type, rank, lane, theme, retreat);
      }
    }
    return inputs;
  }

  static std::string bytes_of(const std::vector<Cell>& cells, std::int64_t begin, std::int64_t end,
                              Type type) {
    const auto size = static_cast<std::size_t>(bytes(type));
    std::string text(static_cast<std::size_t>(end - begin) * size, '\0');
    for (std::size_t at = 0; at < text.size(); at += size)
      std::memcpy(&text[at], &cells[static_cast<std::size_t>(begin++)].bits, size);
    return text;
  }

  Contents contents(const Operand& operand, const Argument& place, const Inputs& inputs,
                    const Execution& run) {
    std::int64_t begin = place.begin;
    std::int64_t end = place.end;
    const auto cell = [&](std::int64_t at) { return run.memory[static_cast<std::size_t>(at)]; };
    if (operand.kind == Kind::Pointer) {
      while (begin < end && !cell(begin).was_accessed()) ++begin;
      while (begin < end && !cell(end - 1).was_accessed()) --end;
      if (begin == end) begin = end = place.start;
    }
    for (std::int64_t at = begin; at < end && operand.is_result; ++at) {
      if (!cell(at).was_written())
        samples_.mistake = fmt::format("its description does not set lane {}", at - begin);
    }
    const bool is_written =
        operand.is_result || (operand.kind != Kind::Row && !operand.declared->read_only);
    return {.before = bytes_of(inputs.memory, begin, end, operand.declared->type),
            .after = is_written ? bytes_of(run.memory, begin, end, operand.symbol->type) : "",
            .first = begin - place.start};
  }

  bool attempt(Theme theme, Retreat retreat) {
    if (retreat == Retreat::OneOperand && data_.size() < 2) return false;
    const std::optional<Valuation> values = scalars(theme, retreat);
    if (!values) return false;
    const Inputs inputs = fill(*values, theme, retreat);
    const Execution run = interpret(check_.description, inputs, kMostSteps);
    steps_ += run.steps;
    if (run.ending != Ending::Returned) {
      left_bounds_ = run.ending == Ending::OutOfBounds;
      samples_.last_fault = run.fault;
      return false;
    }
    Sample sample{.variant = choice_ % check_.variants.size()};
    for (std::size_t o = 0; o < check_.operands.size(); ++o) {
      const Operand& operand = check_.operands[o];
      sample.operands.push_back(operand.kind == Kind::Scalar
                                    ? Contents{.scalar = (*values)[o].second}
                                    : contents(operand, inputs.arguments[o], inputs, run));
    }
    samples_.valid.push_back(std::move(sample));
    return true;
  }

  const Check& check_;
  std::size_t lanes_ = 1;  ///< Of the shortest row.
  std::size_t mask_lanes_ = 0;
  std::vector<std::size_t> data_;  ///< The operands that are neither counts nor masks.
  Random random_;
  Samples samples_;
  std::size_t turn_ = 0;
  /// Picks the variant, the mask and the first count. Each is picked once with distinct elements.
  std::size_t choice_ = 0;
  std::size_t sweep_ = 0;  ///< How many choices there are.
  std::size_t swept_ = 0;
  std::size_t themed_ = 0;
  std::size_t grid_turns_ = 0;
  std::size_t grid_start_ = 0;
  std::array<std::size_t, 2> two_edges_{};
  std::int64_t steps_ = 0;
  std::int64_t room_ = 1;  ///< A factor on the elements behind each pointer.
  bool left_bounds_ = false;
};

}  // namespace

Samples make_samples(const Check& check, int effort) { return Sampler(check).make(effort); }

std::int64_t element_at(std::string_view bytes, std::size_t number, Type type) {
  const auto size = static_cast<std::size_t>(ir::bytes(type));
  std::int64_t bits = 0;
  std::memcpy(&bits, &bytes[number * size], size);
  return bits;
}

}  // namespace lw::runner::hwcheck
