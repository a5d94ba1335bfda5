#include "engine/targets.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "engine/home.h"
#include "support/diagnostic.h"

namespace lw::engine {
namespace {

std::vector<std::string> names_in(const std::string& list) {
  std::error_code ignored;
  if (std::filesystem::exists(list, ignored)) return {list};
  std::vector<std::string> names(1);
  for (const char c : list) {
    if (c == ',') {
      names.emplace_back();
    } else {
      names.back() += c;
    }
  }
  return names;
}

}  // namespace

Targets load_targets(const std::string& list) {
  const std::vector<std::string> names = names_in(list);
  Targets targets{.are_several = names.size() > 1};
  const auto add = [&](ir::Target target) {
    const auto is_same = [&](const auto& other) { return other->label() == target.label(); };
    if (std::ranges::any_of(targets.versions, is_same))
      fail(Problem::BadInput, fmt::format("the target '{}' is given twice", target.label()));
    targets.versions.push_back(std::make_shared<const ir::Target>(std::move(target)));
  };
  for (const std::string& name : names) {
    ir::Target least = load_target(name);
    const bool has_length = name.find('@', name.rfind('/') + 1) != std::string::npos;
    for (std::size_t i = has_length ? 0 : least.lengths.size(); i-- > 1;)
      add(load_target(fmt::format("{}@{}", name, least.lengths[i])));
    add(std::move(least));
  }
  return targets;
}

}  // namespace lw::engine
