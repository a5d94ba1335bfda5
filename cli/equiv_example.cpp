#include "cli/equiv_example.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "ir/kernel_source.h"
#include "ir/scalar.h"
#include "ir/target.h"
#include "runner/confirm.h"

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
    Json& data = into.data["input"][parameter.name];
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

runner::Subject subject_for(const engine::EquivSide& side, const runner::Tools& tools) {
  const ir::Kernel kernel = side.unit->read(side.name);
  if (!kernel.source->why_not_callable.empty())
    fail(Problem::Unsupported,
         fmt::format("'{}' cannot be called: {}", kernel.name, kernel.source->why_not_callable));
  runner::Subject subject{.original = side.file,
                          .kernels = {{kernel, kernel}},
                          .user_flags = side.flags,
                          .include_folder = engine::include_folder(),
                          .tools = tools};
  return subject;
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

void run_both(const engine::EquivQuestion& question, const Example& example,
              const runner::Tools& tools, Confirmation& into) {
  const Pair& pair = question.pair;
  const runner::Request request = request_for(pair, example);
  const runner::Specimen first(subject_for(question.sides[0], tools));
  const runner::Specimen second(subject_for(question.sides[1], tools));
  std::string doubt = "but a run shows no difference";
  for (const runner::Mode mode : {runner::Mode::GuardStart, runner::Mode::GuardEnd}) {
    const runner::Observed ours = first.run(request, mode);
    if (!ours.reply) {
      if (mode == runner::Mode::GuardStart)
        doubt = fmt::format("but '{}' itself fails: {}", pair.first.name, ours.report);
      continue;
    }
    const runner::Observed theirs = second.run(request, mode);
    const std::string found =
        theirs.reply ? difference(pair, example, request, *ours.reply, *theirs.reply) : "";
    if (theirs.reply && found.empty()) continue;
    into.is_confirmed = true;
    if (theirs.reply) into.outcome = {found};
    if (!theirs.reply)
      into.outcome.push_back(fmt::format("'{}' returns, and '{}' fails: {}", pair.first.name,
                                         pair.second.name, theirs.report));
    into.outcome.push_back(first.describe() == second.describe()
                               ? fmt::format("both were compiled and run ({})", first.describe())
                               : fmt::format("both were compiled and run ({}; {})",
                                             first.describe(), second.describe()));
    return;
  }
  into.outcome.push_back(doubt);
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
    run_both(question, example, tools, confirmation);
  } catch (const Failure& failure) {
    if (failure.diagnostic.problem == Problem::Internal) throw;
    confirmation.outcome.push_back("but it could not be run: " + failure.diagnostic.message);
    std::ranges::copy(failure.diagnostic.details, std::back_inserter(confirmation.outcome));
  }
  confirmation.data["outcome"] = confirmation.outcome;
  confirmation.data["confirmed"] = confirmation.is_confirmed;
  return confirmation;
}

}  // namespace lw::cli
