#include "backends/banner.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "ir/access.h"
#include "ir/premises.h"
#include "ir/print.h"

namespace lw::backends {
namespace {

using namespace ir;
using Items = std::vector<std::string>;

Items declared_facts(const Kernel& kernel) {
  Items items;
  for (const Sym& array : kernel.parameters) {
    if (array->role != Role::Array || array->rank() == 0 || !array->shape[0] || has_parts(*array))
      continue;
    std::string text = array->name;
    for (const Expr& extent : array->shape) text += "[" + to_string(extent) + "]";
    items.push_back(text);
  }
  for (const Fact& fact : kernel.declared) items.push_back(to_string(fact.condition));
  for (const auto& [array, low, high] : kernel.ranges)
    items.push_back(fmt::format("{} in [{}, {}]", array->name, to_string(low), to_string(high)));
  for (const auto& [a, b] : kernel.disjoint)
    items.push_back(a == b ? fmt::format("the rows of {} apart", a->name)
                           : fmt::format("{} apart from {}", a->name, b->name));
  return items;
}

/// A pointer or a container itself, as against its elements, is named by its address.
std::string name_of(const Span& span) {
  return (span.array->type == Type::Index && span.array->rank() == 0 ? "&" : "") + span.array->name;
}

Items allowed_in(const Kernel& kernel) {
  Items allowed;
  for (const OptIn opt_in : kernel.allowed) allowed.emplace_back(name(opt_in));
  for (const Permission& permission : premises_of(kernel).permissions) {
    if (is_float(permission.buffer->type))
      allowed.push_back(fmt::format("reassociate {} (by OpenMP)", permission.buffer->name));
  }
  return allowed;
}

std::string entry(std::string_view heading, const Items& items, std::string_view separator,
                  std::size_t width) {
  if (items.empty()) return "";
  std::string text;
  std::string line = fmt::format("//   {:<9}", heading);
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::string item = fmt::format(" {}{}", items[i], i + 1 < items.size() ? separator : "");
    if (i > 0 && line.size() + item.size() > width)
      text += std::exchange(line, fmt::format("//   {:<9}", "")) + '\n';
    line += item;
  }
  return text + line + '\n';
}

}  // namespace

Items guarded_facts(const Guards& guards) {
  Items items;
  if (!guards.machine.empty()) items.push_back(guards.machine);
  for (const Prerequisite& first : guards.prerequisites)
    items.push_back(to_string(first.condition));
  for (const auto& [parameter, bits] : guards.limits) {
    const char* bar = is_unsigned(parameter->type) ? "" : "|";
    items.push_back(fmt::format("{0}{1}{0} <= 2^{2}", bar, parameter->name, bits));
  }
  for (const Expr& fact : guards.facts) items.push_back(to_string(fact));
  for (const RowTest& test : guards.rows) {
    const std::string item =
        fmt::format("row by row, {} apart from {}", test.a.array->name, test.b.array->name);
    if (std::ranges::count(items, item) == 0) items.push_back(item);
  }
  const std::vector<Span>& spans = guards.overlaps.spans;
  for (const auto& [a, b] : guards.overlaps.pairs) {
    const bool may_be_same = std::ranges::count(guards.overlaps.in_place, std::pair(a, b)) > 0;
    items.push_back(fmt::format("{} apart from {}{}", name_of(spans[a]), name_of(spans[b]),
                                may_be_same ? " or the same" : ""));
  }
  return items;
}

std::string banner(const std::vector<const Kernel*>& kernels, const Items& guarded,
                   const Items& targets, const Items& flags, std::size_t width) {
  const auto gathered = [&](Items (*items_of)(const Kernel&)) {
    Items all;
    for (const Kernel* kernel : kernels) {
      for (std::string& item : items_of(*kernel)) {
        if (std::ranges::count(all, item) == 0) all.push_back(std::move(item));
      }
    }
    return all;
  };
  return fmt::format("// loopwright: begin, generated for {}\n", fmt::join(targets, ", ")) +
         entry("allowed:", gathered(allowed_in), ",", width) +
         entry("declared:", gathered(declared_facts), ",", width) +
         entry("guarded:", guarded, ",", width) + entry("flags:", flags, "", width);
}

std::string requirements_entry(const Items& facts, std::size_t width) {
  return entry("required:", facts, ",", width);
}

}  // namespace lw::backends
