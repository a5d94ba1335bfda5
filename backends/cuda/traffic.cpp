#include "backends/cuda/traffic.h"

#include <algorithm>

#include "backends/cuda/program.h"
#include "backends/uses.h"
#include "ir/traverse.h"

namespace lw::backends::cuda {
namespace {

using namespace ir;

void gather(const Block& block, const Path& path, const std::vector<Sym>& own,
            std::vector<Traffic>& all) {
  const auto is_private = [&](const Sym& buffer) {
    return std::ranges::count(own, buffer) > 0 && !is_shared(*buffer);
  };
  for (const Stmt& stmt : block) {
    const auto* call = as<Call>(stmt);
    const auto* assign = as<Assign>(stmt);
    const std::size_t first = all.size();
    for (checker::Access access :
         checker::accesses({map_blocks(stmt, [](const Block&) { return Block(); })})) {
      Expr element = load(access.buffer, access.index);
      if (call != nullptr) {
        const auto operand = std::ranges::find_if(call->arguments, [&](const Expr& argument) {
          return argument.as<Load>() && argument.as<Load>()->buffer == access.buffer;
        });
        if (operand != call->arguments.end()) element = *operand;
      }
      const bool is_in_update = assign != nullptr && assign->is_atomic && !access.is_write &&
                                same(element, target_of(stmt));
      // An instruction's meaning may have locals of its own.
      if (is_private(access.buffer) || is_in_update || !mentions(Block{stmt}, access.buffer))
        continue;
      auto known = std::find_if(
          all.begin() + static_cast<std::ptrdiff_t>(first), all.end(), [&](const Traffic& other) {
            return other.is_write == access.is_write && same(other.element, element);
          });
      if (known == all.end()) {
        known = all.insert(known, {path,
                                   stmt,
                                   element,
                                   access.is_write,
                                   {},
                                   assign != nullptr && !is_private(assign->buffer)});
      }
      known->accesses.push_back(std::move(access));
    }
    Path inside = path;
    inside.push_back({stmt});
    for (const Block* inner : blocks(stmt)) {
      gather(*inner, inside, own, all);
      inside.back().in_else = true;
    }
  }
}

}  // namespace

bool Traffic::is_tile() const { return as<Call>(stmt) != nullptr && team_at(path) != Team::Thread; }

std::vector<Traffic> traffic_of(const Stmt& launch, const Path& path) {
  // Scalars that stay on the host come as arguments.
  std::vector<Sym> own = symbols_declared_in({launch});
  std::ranges::copy_if(buffers_in(Block{launch}), std::back_inserter(own), [](const Sym& buffer) {
    return buffer->role == Role::Local && buffer->rank() == 0;
  });
  std::vector<Traffic> all;
  gather({launch}, path, own, all);
  return all;
}

std::optional<Traffic> merged(const Traffic& traffic, std::int64_t count, const Stmt& launch) {
  if (as<Assign>(traffic.stmt) == nullptr || as<Assign>(traffic.stmt)->is_atomic ||
      traffic.accesses.size() > 1 || !traffic.accesses[0].conditions.empty()) {
    return std::nullopt;
  }
  Traffic result = traffic;
  result.merged = count;
  // Unrolled loops further in only repeat a read.
  for (;; result.path.pop_back()) {
    const auto* loop = as<For>(result.path.back().owner);
    if (loop == nullptr || loop->level != Level::Serial || constant(loop->lower) != 0 ||
        !is_unrolled(*loop, {launch})) {
      return std::nullopt;
    }
    if (mentions(traffic.element, loop->counter)) break;
    if (traffic.is_write) return std::nullopt;
  }
  For loop = *as<For>(result.path.back().owner);
  const std::vector<checker::Access> all = checker::accesses_to(loop.body, traffic.buffer());
  const bool is_in_the_way = all.size() > 1 && std::ranges::any_of(all, &checker::Access::is_write);
  if (*constant(loop.upper) % count != 0 || is_in_the_way) return std::nullopt;
  const Sym part = make_counter("part");
  checker::Access& access = result.accesses[0];
  for (Expr& index : access.index)
    index = substitute(index, {{loop.counter, var(loop.counter) * count + var(part)}});
  access.path = {{make_stmt(0, {}, For{part, 0, count})}};
  loop.upper = *constant(loop.upper) / count;
  result.path.back().owner = with_node(result.path.back().owner, std::move(loop));
  return result;
}

}  // namespace lw::backends::cuda
