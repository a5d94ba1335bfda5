#include "runner/hwcheck/gpu_check.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "ir/traverse.h"
#include "runner/words.h"

namespace lw::runner::hwcheck {
namespace {

using namespace ir;

constexpr std::size_t kMostSlots = 48;
constexpr std::size_t kMostSteps = 16;

struct Unplannable {
  std::string reason;
};

bool writes(const Instruction& instruction, const Sym& parameter) {
  return std::ranges::count(written_buffers(instruction.body), parameter) != 0;
}

bool reads(const Instruction& instruction, const Sym& parameter) {
  bool found = false;
  walk(instruction.body, [&](const Stmt& stmt) {
    const auto* assign = as<Assign>(stmt);
    found = found || (assign != nullptr && mentions(assign->value, parameter));
  });
  return found;
}

Home home_of(const Instruction& instruction, std::size_t position) {
  const Symbol& parameter = *instruction.parameters[position];
  if (parameter.role != Role::Array)
    return std::ranges::count(instruction.immediates, position) != 0 ? Home::Immediate
                                                                     : Home::Scalar;
  if (is_fragment(parameter)) return Home::Fragment;
  if (!parameter.memory) return parameter.rank() == 0 ? Home::Number : Home::Global;
  if (parameter.memory->owner == Team::Block) return Home::Shared;
  if (parameter.memory->is_plain && parameter.rank() == 1 && !is_pointer(parameter) &&
      constant(parameter.shape[0]) == 32)
    return Home::Lanes;
  throw Unplannable{fmt::format("no values can be put in '{}'", parameter.memory->name)};
}

std::size_t count_homes(const Instruction& instruction, Home home) {
  std::size_t count = 0;
  for (std::size_t p = 0; p < instruction.parameters.size(); ++p)
    count += home_of(instruction, p) == home ? 1 : 0;
  return count;
}

/// An operand of the chain that a parameter must be given.
struct Binding {
  InstructionRef instruction;
  std::size_t position = SIZE_MAX;
  std::size_t operand = 0;
};

class Chainer {
 public:
  explicit Chainer(const Target& target) : target_(target) {}

  GpuCheck chain(const InstructionRef& subject) {
    subject_ = subject;
    const bool is_signal = subject->queueing == Queueing::Commits ||
                           subject->queueing == Queueing::Waits || subject->fences;
    add({!is_signal ? subject
                    : first_such(
                          [&](const Instruction& each) {
                            return each.queueing == Queueing::Issues &&
                                   (subject->queue.empty() ? each.queue_rules.needs_fence
                                                           : each.queue == subject->queue);
                          },
                          "no instruction needs it")});
    describe_for_worker();
    return std::move(chain_);
  }

 private:
  /// The subject is preferred, so that it is what gets tested.
  template <class Test>
  InstructionRef first_such(const Test& test, const std::string& otherwise) const {
    if (test(*subject_)) return subject_;
    const auto found = std::ranges::find_if(
        target_.instructions, [&](const InstructionRef& each) { return test(*each); });
    if (found == target_.instructions.end()) throw Unplannable{otherwise};
    return *found;
  }

  /// Of the instructions that fill such a fragment, or that read it and write something else, the
  /// one that needs least besides.
  Binding partner(std::size_t operand, bool is_loader) const {
    const Symbol& fragment = *chain_.operands[operand].declared;
    Binding best;
    std::size_t least = SIZE_MAX;
    for (const InstructionRef& each : target_.instructions) {
      for (std::size_t p = 0; p < each->parameters.size(); ++p) {
        const Sym& parameter = each->parameters[p];
        if (parameter->memory != fragment.memory || parameter->type != fragment.type ||
            writes(*each, parameter) != is_loader || reads(*each, parameter) == is_loader)
          continue;
        const std::size_t shared = count_homes(*each, Home::Shared);
        if (is_loader && shared + count_homes(*each, Home::Global) == 0) continue;
        const std::size_t needs =
            100 * count_homes(*each, Home::Fragment) + 2 * each->parameters.size() + shared;
        if (needs < least) best = {each, p, operand};
        least = std::min(least, needs);
      }
    }
    if (best.instruction) return best;
    throw Unplannable{fmt::format("no instruction {} the {} fragments of '{}'",
                                  is_loader ? "loads" : "uses", name(fragment.type),
                                  fragment.memory->name)};
  }

  std::size_t add_operand(const InstructionRef& instruction, std::size_t position) {
    const Sym& parameter = instruction->parameters[position];
    GpuOperand operand{
        home_of(*instruction, position), parameter,
        instruction == subject_ ? parameter->name : instruction->name + "." + parameter->name,
        writes(*instruction, parameter)};
    if (operand.home == Home::Global || operand.home == Home::Shared) {
      const int alignment = instruction->alignments.empty() ? 0 : instruction->alignments[position];
      operand.lead = std::max(alignment / bytes(parameter->type), 1);
    }
    chain_.operands.push_back(std::move(operand));
    return chain_.operands.size() - 1;
  }

  void add(const Binding& binding) {
    if (++added_ > kMostSteps) throw Unplannable{"its results cannot be brought to memory"};
    const Instruction& instruction = *binding.instruction;
    if (instruction.ulps > 0) throw Unplannable{"approximations are not measured on a GPU"};
    GpuStep step{binding.instruction, {}};
    std::vector<std::size_t> results;
    for (std::size_t p = 0; p < instruction.parameters.size(); ++p) {
      step.operands.push_back(p == binding.position ? binding.operand
                                                    : add_operand(binding.instruction, p));
      if (p == binding.position || home_of(instruction, p) != Home::Fragment) continue;
      if (reads(instruction, instruction.parameters[p])) add(partner(step.operands[p], true));
      if (writes(instruction, instruction.parameters[p])) results.push_back(step.operands[p]);
    }
    if (instruction.queueing == Queueing::Issues && instruction.queue_rules.needs_fence) {
      add({first_such([](const Instruction& each) { return each.fences && each.queue.empty(); },
                      "no instruction is the fence that it needs")});
    }
    chain_.steps.push_back(std::move(step));
    if (instruction.queueing == Queueing::Issues) await(instruction.queue);
    for (const std::size_t result : results) add(partner(result, false));
  }

  /// A wait under test leaves one empty group pending.
  void await(const std::string& queue) {
    const auto signal = [&](Queueing kind) {
      return first_such(
          [&](const Instruction& each) { return each.queue == queue && each.queueing == kind; },
          fmt::format("the queue '{}' lacks a commit or a wait", queue));
    };
    const InstructionRef wait = signal(Queueing::Waits);
    const int pending = wait == subject_ && !wait->parameters.empty() ? 1 : 0;
    for (int group = 0; group <= pending; ++group) add({signal(Queueing::Commits)});
    add({wait});
    for (const std::size_t operand : chain_.steps.back().operands)
      chain_.operands[operand].literal = pending;
  }

  void describe_for_worker() {
    Instruction whole;
    Words others;
    for (const GpuStep& step : chain_.steps) {
      whole.own_rounding = whole.own_rounding || step.instruction->own_rounding;
      if (step.instruction != subject_) others.push_back(step.instruction->name);
    }
    whole.name = fmt::format("{}", fmt::join(others, "', '"));
    std::vector<Operand>& slots = chain_.check.operands;
    const auto add_slot = [&](Kind kind, const std::string& name, Type type) {
      const Sym symbol = make_symbol({.name = name, .role = Role::Parameter, .type = type});
      slots.push_back({.kind = kind, .declared = symbol, .symbol = symbol});
      return slots.size() - 1;
    };
    for (GpuOperand& operand : chain_.operands) {
      if (operand.home == Home::Fragment) continue;
      operand.slot = add_slot(operand.is_array() ? Kind::Pointer : Kind::Scalar, operand.name,
                              operand.declared->type);
      whole.parameters.push_back(slots.back().symbol);
    }
    for (GpuOperand& operand : chain_.operands) {
      if (operand.is_array()) operand.size_slot = add_slot(Kind::Scalar, "", Type::I64);
    }
    if (slots.size() > kMostSlots) throw Unplannable{"it has too many operands"};
    chain_.check.subject = subject_;
    chain_.check.instruction = std::make_shared<const Instruction>(std::move(whole));
    chain_.check.is_on_gpu = true;
  }

  const Target& target_;
  InstructionRef subject_;
  GpuCheck chain_;
  std::size_t added_ = 0;
};

}  // namespace

std::variant<GpuCheck, std::string> plan_gpu_check(const Target& target,
                                                   const InstructionRef& subject, int effort) {
  try {
    GpuCheck chain = Chainer(target).chain(subject);
    chain.samples = make_gpu_samples(chain, effort);
    return chain;
  } catch (const Unplannable& unplannable) {
    return unplannable.reason;
  }
}

}  // namespace lw::runner::hwcheck
