#include "cli/equiv_example.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "ir/kernel_source.h"
#include "ir/scalar.h"
#include "runner/confirm.h"
#include "runner/source_machine.h"
#include "support/processor.h"

namespace lw::cli {
namespace {

using checker::equiv::Example;
using checker::equiv::Pair;
using checker::equiv::Use;
using Kind = checker::equiv::Mismatch::Kind;

constexpr std::size_t kMostShown = 12;

ir::Scalar scalar_of(ir::Wide bits, ir::Type type) {
  return ir::from_bits(static_cast<std::int64_t>(bits), type);
}
std::string text_of(ir::Wide bits, ir::Type type) {
  return ir::to_string(scalar_of(bits, type), type);
}

runner::Request request_for(const Pair& pair, const Example& example) {
  runner::Request request;
  for (std::size_t p = 0; p < pair.size(); ++p) {
    const Example::Array& array = example.arrays[p];
    const auto width = static_cast<std::size_t>(ir::bytes(pair.parameter(p).type));
    if (pair.uses[p] != Use::Array) {
      request.arguments.push_back({.value = static_cast<std::int64_t>(example.scalars[p])});
    } else if (example.placement[p] != p) {
      request.arguments.push_back(request.arguments[example.placement[p]]);
    } else {
      request.arguments.push_back(
          {std::ssize(request.regions), -array.start * static_cast<std::int64_t>(width)});
      runner::Region& region =
          request.regions.emplace_back(runner::Region{.writable = array.is_written});
      for (const ir::Wide& element : array.elements)
        region.bytes.append(reinterpret_cast<const char*>(&element), width);
    }
  }
  return request;
}

void describe_input(const Pair& pair, const Example& example, Confirmation& into) {
  std::vector<std::string> scalars;
  for (std::size_t p = 0; p < pair.size(); ++p) {
    const ir::Symbol& parameter = pair.parameter(p);
    const Example::Array& array = example.arrays[p];
    Json& data = into.arguments[parameter.name];
    if (pair.uses[p] != Use::Array) {
      data = text_of(example.scalars[p], parameter.type);
      scalars.push_back(parameter.name + " = " + data.get<std::string>());
    } else if (example.placement[p] != p) {
      data = {{"same_as", pair.parameter(example.placement[p]).name}};
      scalars.push_back(parameter.name + " = " + pair.parameter(example.placement[p]).name);
    } else {
      const std::int64_t end = array.start + std::ssize(array.elements);
      data = {{"start", array.start},
              {"end", end},
              {"others", text_of(array.usual, parameter.type)},
              {"elements", Json::object()}};
      std::vector<std::string> parts;
      for (std::int64_t i = array.start; i < end; ++i) {
        const ir::Wide value = array.elements[static_cast<std::size_t>(i - array.start)];
        if (value == array.usual) continue;
        data["elements"][std::to_string(i)] = text_of(value, parameter.type);
        parts.push_back(
            fmt::format("{}[{}] = {}", parameter.name, i, text_of(value, parameter.type)));
      }
      const std::size_t count = parts.size();
      if (count > kMostShown) {
        parts.resize(kMostShown);
        parts.push_back(fmt::format("{} more that --json lists", count - kMostShown));
      }
      if (count < array.elements.size()) {
        parts.push_back(fmt::format("{}{}[{}..{}] = {}", count > 0 ? "the rest of " : "",
                                    parameter.name, array.start, end - 1,
                                    text_of(array.usual, parameter.type)));
      }
      into.input.push_back(parts.empty() ? parameter.name + " has no elements"
                                         : fmt::format("{}", fmt::join(parts, ", ")));
    }
  }
  if (!scalars.empty())
    into.input.insert(into.input.begin(), fmt::format("{}", fmt::join(scalars, ", ")));
}

/// The whole file is compiled, so a plain kernel is built for the machine of a twin beside it.
runner::Subject subject_for(const engine::EquivSide& side, const engine::EquivSide& other,
                            const runner::Tools& tools) {
  const ir::Kernel kernel = side.unit->read(side.name);
  if (!kernel.source->why_not_callable.empty())
    fail(Problem::Unsupported,
         fmt::format("'{}' cannot be called: {}", kernel.name, kernel.source->why_not_callable));
  runner::Subject subject{.original = side.file,
                          .kernels = {{kernel, kernel}},
                          .user_flags = side.flags,
                          .include_folder = engine::include_folder(),
                          .tools = tools};
  if (other.file == side.file) {
    const ir::Kernel twin = other.unit->read(other.name);
    subject.kernels.push_back({twin, twin});
  }
  runner::Subject moved = runner::on_source_machine(subject).value_or(subject);
  moved.kernels.resize(1);
  moved.tools = tools;
  return moved;
}

runner::Specimen specimen_of(const engine::EquivSide& side, const engine::EquivSide& other,
                             const runner::Tools& tools) {
  runner::Subject subject = subject_for(side, other, tools);
  try {
    return runner::Specimen(subject);
  } catch (const Failure& failure) {
    if (failure.diagnostic.problem != Problem::Unsupported ||
        side.unit->architecture() != this_processor().architecture)
      throw;
  }
  // Other functions of the file may need more of the host than these two do.
  subject.output_flags.emplace_back("-march=native");
  return runner::Specimen(subject);
}

/// Empty if the replies agree where the example says that they differ.
std::string difference(const Pair& pair, const Example& example, const runner::Request& request,
                       const runner::Reply& first, const runner::Reply& second) {
  if (example.kind != Kind::Element && example.kind != Kind::Result) return "";
  const ir::Type type =
      example.kind == Kind::Result ? *pair.first.result : pair.parameter(example.array).type;
  const auto seen = [&](const runner::Reply& reply) {
    std::int64_t bits = reply.result;
    if (example.kind == Kind::Element) {
      const auto [region, offset] = request.arguments[example.array];
      const std::string& bytes = reply.regions.at(static_cast<std::size_t>(region));
      std::memcpy(&bits,
                  &bytes.at(static_cast<std::size_t>(offset + example.address * ir::bytes(type))),
                  static_cast<std::size_t>(ir::bytes(type)));
    }
    return std::isnan(scalar_of(bits, type).real) ? "NaN" : text_of(bits, type);
  };
  if (seen(first) == seen(second)) return "";
  if (example.kind == Kind::Result)
    return fmt::format("'{}' returns {} and '{}' returns {}", pair.first.name, seen(first),
                       pair.second.name, seen(second));
  return fmt::format("{}[{}] is {} after '{}' and {} after '{}'",
                     pair.parameter(example.array).name, example.address, seen(first),
                     pair.first.name, seen(second), pair.second.name);
}

struct Specimens {
  Specimens(const engine::EquivQuestion& question, const runner::Tools& tools)
      : first(specimen_of(question.sides[0], question.sides[1], tools)),
        second(specimen_of(question.sides[1], question.sides[0], tools)) {}

  runner::Specimen first;
  runner::Specimen second;
};

/// Adds what it shows to `into`. Gives the doubt that remains if that is no difference.
std::string run_both(const Pair& pair, const Specimens& built, const Example& example,
                     runner::Mode mode, Confirmation& into) {
  const auto& [first, second] = built;
  const runner::Request request = request_for(pair, example);
  const runner::Observed ours = first.run(request, mode);
  if (!ours.reply) return fmt::format("but '{}' itself fails: {}", pair.first.name, ours.report);
  const runner::Observed theirs = second.run(request, mode);
  const std::string found = theirs.reply
                                ? difference(pair, example, request, *ours.reply, *theirs.reply)
                                : fmt::format("'{}' returns, and '{}' fails: {}", pair.first.name,
                                              pair.second.name, theirs.report);
  if (found.empty()) return "but a run shows no difference";
  into.is_confirmed = true;
  if (theirs.reply) into.outcome.clear();
  into.outcome.push_back(found);
  const bool are_alike = first.describe() == second.describe();
  into.outcome.push_back(fmt::format("both were compiled and run ({}{})", first.describe(),
                                     are_alike ? "" : "; " + second.describe()));
  return "";
}

/// Pads the array in front, so that its element 0 lies `shift` elements past a multiple of 64
/// bytes.
void align(Example::Array& array, std::int64_t shift) {
  while ((array.start + shift) % 64 != 0) {
    --array.start;
    array.elements.insert(array.elements.begin(), array.usual);
  }
}

}  // namespace

std::string expectation(const Pair& pair, const Example& example) {
  const std::string element =
      fmt::format("{}[{}]", pair.parameter(example.array).name, example.address);
  switch (example.kind) {
    case Kind::Read:
    case Kind::Write:
      return fmt::format("only '{}' {} {}", pair.second.name,
                         example.kind == Kind::Read ? "reads" : "writes", element);
    case Kind::Element: return element + " differs";
    case Kind::Result: return "the returned values differ";
    default: return fmt::format("only in '{}', {}", pair.second.name, example.fault);
  }
}

Confirmation confirm(const engine::EquivQuestion& question, const Example& example,
                     const runner::Tools& tools) {
  Confirmation confirmation{.outcome = {expectation(question.pair, example)}};
  describe_input(question.pair, example, confirmation);
  try {
    const Specimens built(question, tools);
    const std::string doubt =
        run_both(question.pair, built, example, runner::Mode::GuardStart, confirmation);
    if (!confirmation.is_confirmed)
      run_both(question.pair, built, example, runner::Mode::GuardEnd, confirmation);
    if (!confirmation.is_confirmed) confirmation.outcome.push_back(doubt);
  } catch (const Failure& failure) {
    if (failure.diagnostic.problem == Problem::Internal) throw;
    confirmation.outcome.push_back("but it could not be run: " + failure.diagnostic.message);
    std::ranges::copy(failure.diagnostic.details, std::back_inserter(confirmation.outcome));
  }
  return confirmation;
}

std::optional<Confirmation> find_misalignment(const engine::EquivQuestion& question,
                                              const runner::Tools& tools, bool are_aligned) {
  const Pair& pair = question.pair;
  std::optional<Specimens> built;
  try {
    built.emplace(question, tools);
  } catch (const Failure& failure) {
    if (failure.diagnostic.problem == Problem::Internal) throw;
    return std::nullopt;
  }
  for (const Example& call : checker::equiv::ordinary_calls(pair)) {
    // The last round shifts no array.
    for (std::size_t shifted = are_aligned ? pair.size() : 0; shifted <= pair.size(); ++shifted) {
      if (shifted < pair.size() && pair.uses[shifted] != Use::Array) continue;
      Example example = call;
      for (std::size_t p = 0; p < pair.size(); ++p) align(example.arrays[p], p == shifted ? 1 : 0);
      Confirmation confirmation;
      run_both(pair, *built, example, runner::Mode::GuardStart, confirmation);
      if (!confirmation.is_confirmed) continue;
      describe_input(pair, call, confirmation);
      confirmation.input.push_back(shifted == pair.size()
                                       ? "every array starts at a multiple of 64 bytes"
                                       : pair.parameter(shifted).name +
                                             " starts one element past a multiple of 64 bytes");
      return confirmation;
    }
  }
  return std::nullopt;
}

}  // namespace lw::cli
