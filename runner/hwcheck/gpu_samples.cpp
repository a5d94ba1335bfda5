#include <algorithm>
#include <cstring>

#include "ir/admitted.h"
#include "ir/interpret.h"
#include "ir/interval.h"
#include "ir/traverse.h"
#include "runner/hwcheck/gpu_check.h"
#include "runner/hwcheck/settings.h"
#include "runner/hwcheck/values.h"

namespace lw::runner::hwcheck {
namespace {

using namespace ir;

constexpr int kSamples = 12;
/// After its first sample, a chain gets no more once its descriptions have run this long.
constexpr std::int64_t kStepBudget = 1 << 15;
constexpr std::int64_t kMostSteps = 1 << 23;
constexpr std::int64_t kMostBytes = 1 << 17;
constexpr std::int64_t kReach = 288;
/// A stray store shows in so many bytes after the last element, and a swizzle stays within them.
constexpr std::int64_t kTrailingBytes = 128;

/// One more than the greatest subscript of `array` in a dimension. It errs by being too great.
std::int64_t reach_of(const Block& body, const Sym& array, std::size_t dimension,
                      const Valuation& values) {
  std::map<Sym, Interval> ranges;
  for (const auto& [symbol, value] : values) ranges[symbol] = {value.integer, value.integer};
  const IntervalOf known = [&](const Sym& symbol) {
    const auto found = ranges.find(symbol);
    return found == ranges.end() ? std::nullopt : std::optional(found->second);
  };
  Wide greatest = 0;
  walk(body, [&](const Stmt& stmt) {
    if (const auto* loop = as<For>(stmt))
      ranges[loop->counter] = {interval(loop->lower, known).low,
                               interval(loop->upper, known).high - 1};
    for (const Expr& expr : expressions(stmt)) {
      contains(expr, [&](const Expr& part) {
        const auto* element = part.as<Load>();
        if (element != nullptr && element->buffer == array && dimension < element->index.size())
          greatest = std::max(greatest, interval(element->index[dimension], known).high);
        return false;
      });
    }
  });
  return static_cast<std::int64_t>(std::min<Wide>(greatest + 1, kMostBytes + 1));
}

/// The description, with a flat array for each window and fragment.
Kernel flattened(const Instruction& instruction) {
  Kernel kernel;
  kernel.parameters = instruction.parameters;
  kernel.body = instruction.body;
  for (std::size_t p = 0; p < kernel.parameters.size(); ++p) {
    const Sym declared = kernel.parameters[p];
    if (declared->rank() != 2) continue;
    const Expr stride =
        is_window(*declared) ? var(kernel.parameters[p + 1]) : declared->shape.back();
    kernel.parameters[p] = make_symbol(
        {.name = declared->name, .role = Role::Array, .type = declared->type, .shape = {Expr()}});
    kernel.body = redirect(
        kernel.body, declared, kernel.parameters[p],
        [&](const std::vector<Expr>& index) { return std::vector{index[0] * stride + index[1]}; });
  }
  return kernel;
}

class ChainSampler {
 public:
  explicit ChainSampler(GpuCheck& chain) : chain_(chain), places_(chain.operands.size()) {
    for (const GpuStep& step : chain.steps) descriptions_.push_back(flattened(*step.instruction));
  }

  Samples make(int effort) {
    const auto wanted = static_cast<std::size_t>(kSamples * effort);
    for (std::size_t tried = 0; tried < 4 * wanted && samples_.valid.size() < wanted; ++tried) {
      if (!samples_.valid.empty() && steps_ > kStepBudget * effort) break;
      spread_ = tried % 2 == 0 ? Spread::Moderate : Spread::Mixed;
      attempt();
    }
    return std::move(samples_);
  }

 private:
  std::int64_t element(Type type) {
    if (!is_float(type)) return draw(type, Spread::Bits, random_);
    return draw(type, chain_.check.instruction->own_rounding ? Spread::Whole : spread_, random_);
  }

  /// Values near zero come up often, since counts change their effect there. A stride leaves its
  /// rows apart, and an immediate is not so small as to show nothing.
  std::optional<std::int64_t> index_for(const Instruction& instruction, std::size_t position,
                                        bool is_immediate, Valuation values) {
    const Sym& parameter = instruction.parameters[position];
    std::vector<std::int64_t> choices = admitted_values(instruction, parameter, kReach);
    values.emplace_back(parameter, Scalar{});
    const auto has_value = [&](const Sym& other) {
      return std::ranges::count(values, other, &Valuation::value_type::first) != 0;
    };
    std::erase_if(choices, [&](std::int64_t value) { return std::abs(value) > kReach; });
    for (const Expr& condition : instruction.preconditions) {
      const auto is_open = [&](const Sym& other) {
        return !has_value(other) && mentions(condition, other);
      };
      if (!mentions(condition, parameter) || std::ranges::any_of(instruction.parameters, is_open))
        continue;
      std::erase_if(choices, [&](std::int64_t value) {
        values.back().second.integer = value;
        return evaluate(condition, values).value_or(Scalar{}).integer == 0;
      });
    }
    if (choices.empty()) return std::nullopt;
    const bool is_stride = position > 0 && is_window(*instruction.parameters[position - 1]);
    const std::int64_t least =
        is_stride      ? reach_of(instruction.body, instruction.parameters[position - 1], 1, values)
        : is_immediate ? 17
                       : -1;
    const auto first = std::min(std::ranges::lower_bound(choices, least), choices.end() - 1);
    const auto count = std::min<std::size_t>(choices.end() - first, is_stride           ? 3
                                                                    : random_.one_in(3) ? 48
                                                                                        : 10);
    return first[static_cast<std::ptrdiff_t>(random_.below(count))];
  }

  std::optional<Valuation> scalars_for(const GpuStep& step) {
    const Instruction& instruction = *step.instruction;
    Valuation values;
    for (const bool strides : {false, true}) {
      for (std::size_t p = 0; p < step.operands.size(); ++p) {
        const GpuOperand& operand = chain_.operands[step.operands[p]];
        if (operand.home > Home::Immediate ||
            strides != (p > 0 && is_window(*instruction.parameters[p - 1])))
          continue;
        const Type type = operand.declared->type;
        Scalar value = from_bits(element(type), type);
        if (type == Type::Index || operand.home == Home::Immediate) {
          const auto index =
              operand.literal ? operand.literal
                              : index_for(instruction, p, operand.home == Home::Immediate, values);
          if (!index) return std::nullopt;
          value.integer = *index;
        }
        places_[step.operands[p]].value = value;
        values.emplace_back(operand.declared, value);
      }
    }
    return admits(instruction, values) ? std::optional(values) : std::nullopt;
  }

  /// Gives each operand its value or its cells.
  bool lay_out(std::vector<Cell>& memory) {
    std::vector<bool> is_placed(chain_.operands.size());
    for (std::size_t s = 0; s < chain_.steps.size(); ++s) {
      const GpuStep& step = chain_.steps[s];
      const std::optional<Valuation> values = scalars_for(step);
      if (!values) return false;
      for (std::size_t p = 0; p < step.operands.size(); ++p) {
        const GpuOperand& operand = chain_.operands[step.operands[p]];
        if (operand.home <= Home::Immediate || is_placed[step.operands[p]]) continue;
        is_placed[step.operands[p]] = true;
        const Type type = operand.declared->type;
        std::int64_t count = operand.lead + reach_of(descriptions_[s].body,
                                                     descriptions_[s].parameters[p], 0, *values);
        if (operand.home == Home::Lanes) count = std::max<std::int64_t>(count, 32);
        const std::int64_t trailing = kTrailingBytes / bytes(type);
        if (operand.lead > 0) count = (count + 2 * trailing - 1) / trailing * trailing;
        if (count * bytes(type) > kMostBytes) return false;
        const std::int64_t begin = std::ssize(memory);
        places_[step.operands[p]] = {{}, begin, begin + operand.lead, begin + count};
        for (std::int64_t e = 0; e < count; ++e) memory.push_back({.bits = element(type)});
      }
    }
    return true;
  }

  Contents contents_of(std::size_t number, const std::vector<Cell>& before,
                       const std::vector<Cell>& after) const {
    const GpuOperand& operand = chain_.operands[number];
    const Argument& place = places_[number];
    std::int64_t end = place.end;
    // The emulation then sees a read beyond the last element.
    while (operand.home == Home::Global && !operand.is_written && end > place.start &&
           !after[end - 1].was_accessed())
      --end;
    const auto bytes_of = [&](const std::vector<Cell>& cells) {
      std::string text;
      for (std::int64_t at = place.begin; at < end; ++at)
        text.append(reinterpret_cast<const char*>(&cells[at].bits),
                    static_cast<std::size_t>(bytes(operand.declared->type)));
      return text;
    };
    return {.before = bytes_of(before),
            .after = operand.is_written ? bytes_of(after) : "",
            .first = -operand.lead};
  }

  void attempt() {
    std::vector<Cell> before;
    samples_.last_fault = "the preconditions could not be met with small operands";
    if (!lay_out(before)) return;
    std::vector<Cell> memory = before;
    for (std::size_t s = 0; s < chain_.steps.size(); ++s) {
      Inputs inputs{.memory = std::move(memory)};
      for (const std::size_t operand : chain_.steps[s].operands)
        inputs.arguments.push_back(places_[operand]);
      Execution run = interpret(descriptions_[s], inputs, kMostSteps);
      steps_ += run.steps;
      samples_.last_fault = run.fault;
      if (run.ending != Ending::Returned) return;
      memory = std::move(run.memory);
    }
    Sample sample{.operands = std::vector<Contents>(chain_.check.operands.size())};
    for (std::size_t o = 0; o < chain_.operands.size(); ++o) {
      GpuOperand& operand = chain_.operands[o];
      if (operand.home == Home::Immediate)
        operand.literal = static_cast<std::int64_t>(places_[o].value.integer);
      if (operand.home <= Home::Immediate) sample.operands[operand.slot].scalar = places_[o].value;
      if (!operand.is_array()) continue;
      sample.operands[operand.slot] = contents_of(o, before, memory);
      sample.operands[operand.size_slot].scalar.integer =
          std::ssize(sample.operands[operand.slot].before);
    }
    samples_.valid.push_back(std::move(sample));
  }

  GpuCheck& chain_;
  std::vector<Kernel> descriptions_;  ///< For each step.
  std::vector<Argument> places_;      ///< For each operand.
  Random random_;
  Spread spread_ = Spread::Moderate;
  Samples samples_;
  std::int64_t steps_ = 0;
};

}  // namespace

Samples make_gpu_samples(GpuCheck& chain, int effort) { return ChainSampler(chain).make(effort); }

}  // namespace lw::runner::hwcheck
