#include "rewrites/configure.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/print.h"
#include "ir/target.h"

namespace lw::rewrites {
namespace {

using Needs = std::vector<ir::SettingValue>;

/// A call of `writer` that writes `wanted`, and gives each of `all` that it writes its value.
std::optional<ir::Call> writing(const std::shared_ptr<const ir::Instruction>& writer,
                                const Needs& all, const ir::Setting& wanted) {
  const std::vector<ir::Sym>& parameters = writer->parameters;
  ir::Call call{writer, std::vector<ir::Expr>(parameters.size())};
  bool writes_wanted = false;
  for (const auto& [setting, value] : writer->sets) {
    const auto need = std::ranges::find(all, setting, &ir::SettingValue::setting);
    if (need == all.end()) continue;
    if (value.type() != need->value.type()) return std::nullopt;
    writes_wanted = writes_wanted || setting.get() == &wanted;
    const auto* scalar = value.as<ir::Var>();
    if (scalar == nullptr && !ir::same(value, need->value)) return std::nullopt;
    if (scalar == nullptr) continue;
    const auto position = std::ranges::find(parameters, scalar->symbol) - parameters.begin();
    call.arguments.at(static_cast<std::size_t>(position)) = need->value;
  }
  const auto is_missing = [](const ir::Expr& argument) { return !argument; };
  if (!writes_wanted || std::ranges::any_of(call.arguments, is_missing)) return std::nullopt;
  return call;
}

bool writes(const ir::Block& block, const ir::SettingValue& need) {
  return std::ranges::any_of(block, [&](const ir::Stmt& stmt) {
    return std::ranges::count(ir::as<ir::Call>(stmt)->instruction->sets, need.setting,
                              &ir::SettingValue::setting) > 0;
  });
}

}  // namespace

ir::Block configuration_for(Rewrite& rw, const ir::Stmt& call) {
  Needs needs = ir::as<ir::Call>(call)->instruction->needs;
  for (auto& [setting, value] : needs) {
    value = ir::on_arguments(*ir::as<ir::Call>(call), value);
    if (!ir::can_trap(value)) continue;
    rw.unsupported(fmt::format("'{}' would be set to '{}', which reads memory or could overflow",
                               setting->name, ir::to_string(value)),
                   call);
  }
  ir::Block block;
  for (const ir::SettingValue& need : needs) {
    if (writes(block, need)) continue;
    std::optional<ir::Call> best;
    for (const auto& writer : rw.target().instructions) {
      if (writer->sets.empty() || (best && best->instruction->cost <= writer->cost)) continue;
      if (auto proposal = writing(writer, needs, *need.setting)) best = std::move(proposal);
    }
    if (!best) {
      rw.unsupported(fmt::format("no instruction of the target sets '{}' to {}", need.setting->name,
                                 ir::to_string(need.value)),
                     call);
    }
    block.push_back(rw.make(std::move(*best), call));
  }
  return block;
}

}  // namespace lw::rewrites
