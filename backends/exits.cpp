#include "backends/exits.h"

#include <algorithm>
#include <optional>

#include "backends/uses.h"
#include "ir/traverse.h"
#include "ir/unit.h"

namespace lw::backends {
namespace {

using namespace ir;

bool has(const std::vector<Sym>& symbols, const Sym& symbol) {
  return std::ranges::count(symbols, symbol) > 0;
}

/// The front end's own, which it always sets before it tests them. In a GPU's shared memory, one
/// more test of it could race.
bool is_flag(const Symbol& local) {
  return local.role == Role::Local && local.type == Type::Bool && local.rank() == 0 &&
         local.spelling.empty() && !local.is_scratch && !local.memory;
}

/// For `if (!flag) ...` without an else, the flag; else null.
Sym guard_of(const Stmt& stmt) {
  const auto* branch = as<If>(stmt);
  const Op* negated =
      branch && branch->otherwise.empty() ? as_op(branch->condition, OpKind::Not) : nullptr;
  const auto* tested = negated ? negated->operands[0].as<Load>() : nullptr;
  return tested != nullptr && is_flag(*tested->buffer) ? tested->buffer : Sym();
}

/// For `flag = value`, the flag; else null.
Sym flag_set_to(const Stmt& stmt, bool value) {
  const auto* assign = as<Assign>(stmt);
  return assign && is_flag(*assign->buffer) && same(assign->value, boolean(value)) ? assign->buffer
                                                                                   : Sym();
}

bool is_idle_once_set(const Block& block, const Sym& flag) {
  return std::ranges::all_of(block, [&](const Stmt& stmt) {
    if (guard_of(stmt) == flag || as<Alloc>(stmt) != nullptr) return true;
    return !blocks(stmt).empty() && std::ranges::all_of(blocks(stmt), [&](const Block* inner) {
      return is_idle_once_set(*inner, flag);
    });
  });
}

/// For each path that sets a flag, all the flags that it sets there.
using Paths = std::vector<std::vector<Sym>>;

/// Nothing if any statement of `block` could run after `flag` is set, or has another use for it.
std::optional<Paths> paths_setting(const Block& block, const Sym& flag) {
  Paths paths;
  std::vector<Sym> just_set;
  for (const Stmt& stmt : block) {
    const Sym guard = guard_of(stmt);
    if (!std::ranges::all_of(paths, [&](const auto& set) { return has(set, guard); })) return {};
    const Sym set = flag_set_to(stmt, true);
    if (set) just_set.push_back(set);
    if (set == flag) paths.push_back(just_set);
    if (!set) just_set.clear();
    if (set || !mentions(Block{stmt}, flag)) continue;
    const auto* branch = as<If>(stmt);
    if (branch == nullptr || (guard != flag && mentions(branch->condition, flag))) return {};
    for (const Block* side : blocks(stmt)) {
      const std::optional<Paths> inner = paths_setting(*side, flag);
      if (!inner) return {};
      paths.insert(paths.end(), inner->begin(), inner->end());
    }
  }
  return paths;
}

/// Whether `block` declares the flag, clears it, and then uses it only to leave `loop`.
bool only_leaves(const Block& block, const Stmt& loop, const Sym& flag) {
  Block users;
  std::ranges::copy_if(block, std::back_inserter(users), [&](const Stmt& stmt) {
    return as<Alloc>(stmt) ? as<Alloc>(stmt)->buffer == flag : mentions(Block{stmt}, flag);
  });
  return users.size() == 3 && as<Alloc>(users[0]) != nullptr &&
         flag_set_to(users[1], false) == flag && users[2] == loop &&
         paths_setting(as<For>(loop)->body, flag).has_value();
}

}  // namespace

void Exits::plan(const Block& block) {
  for (const Stmt& stmt : block) {
    const auto* loop = as<For>(stmt);
    const Sym flag = loop != nullptr && loop->function.empty() ? stopping_flag(*loop) : Sym();
    // A jump could skip the end of a visit to a unit.
    if (flag && unit_in({stmt}) == nullptr && only_leaves(block, stmt, flag))
      breaks_.push_back(flag);
    for (const Block* inner : blocks(stmt)) plan(*inner);
  }
}

Block Exits::opened(const Block& block) const {
  Block result;
  for (const Stmt& stmt : block) {
    const auto* alloc = as<Alloc>(stmt);
    if (has(breaks_, guard_of(stmt))) {
      std::ranges::copy(opened(as<If>(stmt)->then), std::back_inserter(result));
    } else if (!has(breaks_, alloc != nullptr ? alloc->buffer : flag_set_to(stmt, false))) {
      result.push_back(stmt);
    }
  }
  return result;
}

bool Exits::is_break(const Assign& assign) const { return has(breaks_, assign.buffer); }

Sym Exits::stopping_flag(const For& loop) const {
  if (loop.level != Level::Serial || loop.pragma) return {};
  for (const Sym& flag : written_buffers(loop.body)) {
    if (is_flag(*flag) && !has(breaks_, flag) && is_idle_once_set(loop.body, flag) &&
        !has(symbols_declared_in(loop.body), flag)) {
      return flag;
    }
  }
  return {};
}

}  // namespace lw::backends
