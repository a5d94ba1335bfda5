#include "backends/locals.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/uses.h"
#include "ir/target.h"
#include "ir/traverse.h"

namespace lw::backends {
namespace {

using namespace ir;

/// More than this many calls inside each other are harder to read than a named value.
constexpr int kDeepestFold = 3;

bool is_element_of(const Expr& expr, const Sym& buffer) {
  return expr && expr.as<Load>() != nullptr && expr.as<Load>()->buffer == buffer;
}

/// Reads and writes alike.
int count_uses(const Block& block, const Sym& buffer) {
  int count = 0;
  for_each_part(block, [&](const Expr& part) { count += is_element_of(part, buffer) ? 1 : 0; });
  return count;
}

bool writes(const Block& block, const Sym& buffer) {
  return std::ranges::count(written_buffers(block), buffer) > 0;
}

/// Whether the first use in `block` is outside all ifs and all loops of varying length.
bool is_first_used_surely(const Block& block, const Sym& buffer) {
  for (const Stmt& stmt : block) {
    if (!mentions(Block{stmt}, buffer)) continue;
    const auto* loop = as<For>(stmt);
    if (loop == nullptr) return as<If>(stmt) == nullptr;
    return constant(loop->lower) && constant(loop->upper) &&
           is_first_used_surely(loop->body, buffer);
  }
  return true;
}

/// Whether it is a call whose form names the register exactly once.
bool can_absorb(const Stmt& stmt, const Sym& temporary) {
  const auto* call = as<Call>(stmt);
  for (std::size_t i = 0; call != nullptr && i < call->arguments.size(); ++i) {
    if (!is_element_of(call->arguments[i], temporary)) continue;
    const std::string& form = call->instruction->form;
    const std::string hole = fmt::format("{{{}}}", i);
    return form.find(hole) != std::string::npos && form.find(hole) == form.rfind(hole);
  }
  return false;
}

}  // namespace

bool is_variable(const Symbol& local) {
  // On a GPU, folding a call into its use could move it past a barrier.
  return local.memory ? local.rank() == 1 && local.memory->owner == Team::None : local.rank() == 0;
}

Treatment Locals::treatment(const Stmt& stmt) const {
  const auto found = treatments_.find(stmt);
  return found == treatments_.end() ? Treatment::Plain : found->second;
}

bool Locals::is_passed_by_address(const Sym& buffer) const {
  return std::ranges::count(addressed_, buffer) > 0;
}

void Locals::plan(const Block& block) {
  for (std::size_t position = 0; position < block.size(); ++position) {
    const Stmt& stmt = block[position];
    if (as<Alloc>(stmt) != nullptr) plan_declaration(block, position);
    for (const Block* inner : blocks(stmt)) plan(*inner);
    const auto* call = as<Call>(stmt);
    for (std::size_t i = 0; call != nullptr && i < call->arguments.size(); ++i) {
      const Symbol& parameter = *call->instruction->parameters[i];
      if (parameter.rank() > 0 && !parameter.memory)
        addressed_.push_back(call->arguments[i].as<Load>()->buffer);
    }
  }
  plan_folds(block);
}

void Locals::plan_declaration(const Block& block, std::size_t position) {
  const Stmt& alloc = block[position];
  const Sym& local = as<Alloc>(alloc)->buffer;
  Block users;
  std::copy_if(block.begin() + static_cast<std::ptrdiff_t>(position), block.end(),
               std::back_inserter(users),
               [&](const Stmt& stmt) { return mentions(Block{stmt}, local); });
  if (!is_first_used_surely(users, local)) treatments_[alloc] = Treatment::Zeroed;
  if (!is_variable(*local)) return;

  // A variable whose uses all lie in one loop can be declared there, unless a value may
  // survive from one iteration to the next. None does if the first use is a plain write.
  while (users.size() == 1 && as<For>(users[0]) != nullptr &&
         count_uses(as<For>(users[0])->body, local) == count_uses(users, local)) {
    users = Block(as<For>(users[0])->body);
    std::erase_if(users, [&](const Stmt& stmt) { return !mentions(Block{stmt}, local); });
  }
  if (users.empty()) return;
  const Stmt first = users.front();
  if (!is_element_of(target_of(first), local) || count_uses({first}, local) != 1) return;

  users.erase(users.begin());
  treatments_[alloc] = Treatment::Omitted;
  treatments_[first] = writes(users, local) ? Treatment::Declares : Treatment::DeclaresConstant;
  if (local->memory && !writes(users, local) && count_uses(users, local) == 1 &&
      can_absorb(users[0], local) && unit_in({first}) == nullptr &&
      written_buffers({first}).size() == 1) {
    single_use_[first] = users[0];
  }
}

void Locals::plan_folds(const Block& block) {
  // For each statement: where it is finally evaluated, and inside how many calls.
  std::vector<std::pair<std::size_t, int>> places(block.size());
  for (std::size_t position = block.size(); position-- > 0;) {
    places[position] = {position, 0};
    const auto user = single_use_.find(block[position]);
    if (user == single_use_.end()) continue;
    const auto [last, depth] =
        places[static_cast<std::size_t>(std::ranges::find(block, user->second) - block.begin())];
    const Block between(block.begin() + static_cast<std::ptrdiff_t>(position + 1),
                        block.begin() + static_cast<std::ptrdiff_t>(last));
    const auto is_read = [&](const Sym& buffer) {
      return mentions(Block{block[position]}, buffer);
    };
    const bool is_disturbed = std::ranges::any_of(written_buffers(between), [&](const Sym& buffer) {
      return is_read(buffer) ||
             (std::ranges::count(in_place_, buffer) > 0 && std::ranges::any_of(in_place_, is_read));
    });
    if (is_disturbed || depth == kDeepestFold) continue;
    places[position] = {last, depth + 1};
    treatments_[block[position]] = Treatment::Folded;
  }
}

}  // namespace lw::backends
