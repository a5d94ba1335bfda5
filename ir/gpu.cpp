#include "ir/gpu.h"

#include <algorithm>
#include <array>

#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::ir {
namespace {

constexpr std::int64_t kMostBytes = std::int64_t{1} << 40;

using Entries = std::vector<SharedLayout::Entry>;

/// The lowest aligned offset at which the buffer avoids those that are `live`.
std::int64_t first_free(const Entries& live, const Symbol& buffer, std::int64_t size) {
  const std::int64_t alignment = buffer.memory->swizzle != 0 ? 1024 : 128;
  std::int64_t offset = 0;
  for (bool has_moved = true; std::exchange(has_moved, false);) {
    for (const SharedLayout::Entry& other : live) {
      const std::int64_t end = other.offset + other.bytes;
      if (other.offset >= offset + size || end <= offset) continue;
      offset = (end + alignment - 1) / alignment * alignment;
      has_moved = true;
    }
  }
  return offset;
}

void place(const Block& block, Entries live, SharedLayout& layout) {
  std::vector<std::pair<Sym, std::size_t>> last_uses;
  for (std::size_t position = 0; position < block.size(); ++position) {
    for (const Block* inner : blocks(block[position])) place(*inner, live, layout);
    if (const auto* alloc = as<Alloc>(block[position]); alloc && is_shared(*alloc->buffer)) {
      // A swizzle permutes whole rows.
      const std::int64_t row = std::max(alloc->buffer->memory->swizzle, 1);
      const std::int64_t size =
          (std::min(constant_bytes(*alloc->buffer), kMostBytes) + row - 1) / row * row;
      live.push_back({alloc->buffer, first_free(live, *alloc->buffer, size), size});
      layout.entries.push_back(live.back());
      layout.bytes = std::max(layout.bytes, live.back().offset + size);
      last_uses.emplace_back(alloc->buffer, last_use(block, position));
    }
    std::erase_if(live, [&](const SharedLayout::Entry& entry) {
      return std::ranges::count(last_uses, std::pair(entry.buffer, position)) > 0;
    });
  }
}

/// How many loops in `block`, over teams no narrower than the owner, lie around the first use.
std::size_t owner_loops(const Block& block, const Sym& local) {
  for (const Stmt& stmt : block) {
    if (!mentions(Block{stmt}, local) || as<Alloc>(stmt) != nullptr) continue;
    if (const auto* call = as<Call>(stmt)) {
      // A warp's instruction takes one element from each lane.
      return local->memory->owner == Team::Thread && call->instruction->team == Team::Warp ? 1 : 0;
    }
    for (const Block* inner : blocks(stmt)) {
      if (mentions(*inner, local))
        return owner_loops(*inner, local) + (team_of(stmt) >= local->memory->owner ? 1 : 0);
    }
    return 0;
  }
  return 0;
}

}  // namespace

Team team_of(Level level) {
  constexpr std::array kTeams = {Team::None,      Team::None, Team::Block,
                                 Team::WarpGroup, Team::Warp, Team::Thread};
  return kTeams.at(static_cast<std::size_t>(level));
}

Team team_of(const Stmt& stmt) {
  const auto* loop = as<For>(stmt);
  return loop != nullptr ? team_of(loop->level) : Team::None;
}

Team team_at(const Path& path) {
  Team team = Team::None;
  for (const Enclosure& enclosure : path) {
    if (team_of(enclosure.owner) != Team::None) team = team_of(enclosure.owner);
  }
  return team;
}

std::string_view name(Team team) {
  constexpr std::array kNames = {"host", "thread", "warp", "warp group", "block"};
  return kNames.at(static_cast<std::size_t>(team));
}

std::int64_t threads_of(Team team) {
  if (team == Team::WarpGroup) return kWarpGroupThreads;
  return team == Team::Warp ? kWarpThreads : 1;
}

bool uses_gpu(const Block& block) {
  bool found = false;
  walk(block, [&](const Stmt& stmt) { found = found || team_of(stmt) != Team::None; });
  return found;
}

Launch launch_of(const Stmt& outermost) {
  Launch launch{.body = {outermost}};
  while (launch.body.size() == 1 && team_of(launch.body[0]) == Team::Block) {
    launch.grid.push_back(launch.body[0]);
    launch.body = as<For>(launch.grid.back())->body;
  }
  return launch;
}

std::int64_t block_threads(const Launch& launch) {
  std::int64_t threads = kWarpThreads;
  walk(launch.body, [&](const Stmt& stmt) {
    if (team_of(stmt) == Team::None) return;
    const std::int64_t teams = std::min(constant(as<For>(stmt)->upper).value_or(0), kMostBytes);
    threads = std::max(threads, teams * threads_of(team_of(stmt)));
  });
  return (threads + kWarpThreads - 1) / kWarpThreads * kWarpThreads;
}

bool is_shared(const Symbol& buffer) {
  return buffer.memory && buffer.memory->is_plain && buffer.memory->owner == Team::Block;
}

bool is_plain(const Symbol& buffer) { return !buffer.memory || buffer.memory->is_plain; }

std::int64_t constant_bytes(const Symbol& buffer, std::size_t first) {
  std::int64_t size = bytes(buffer.type);
  for (std::size_t d = first; d < buffer.rank(); ++d) {
    const auto extent = buffer.shape[d] ? constant(simplify(buffer.shape[d])) : std::nullopt;
    if (!extent || __builtin_mul_overflow(size, std::max<std::int64_t>(*extent, 1), &size))
      return INT64_MAX;
  }
  return size;
}

bool SharedLayout::overlap(const Sym& a, const Sym& b) const {
  const auto first = std::ranges::find(entries, a, &Entry::buffer);
  const auto second = std::ranges::find(entries, b, &Entry::buffer);
  if (first == entries.end() || second == entries.end()) return a == b;
  return first->offset < second->offset + second->bytes &&
         second->offset < first->offset + first->bytes;
}

SharedLayout shared_layout(const Launch& launch) {
  SharedLayout layout;
  place(launch.body, {}, layout);
  walk(launch.body, [&](const Stmt& stmt) {
    if (as<Call>(stmt) == nullptr) return;
    const QueueRules& rules = as<Call>(stmt)->instruction->queue_rules;
    const auto is_its_setup = [&](const auto& known) { return known.first == rules.setup; };
    if (rules.setup.empty() || std::ranges::any_of(layout.setups, is_its_setup)) return;
    layout.setups.emplace_back(rules.setup, (layout.bytes + 15) / 16 * 16);
    layout.bytes = layout.setups.back().second + rules.shared_bytes;
  });
  return layout;
}

std::size_t owner_rank(const Launch& launch, const Sym& local) {
  if (!local->memory || local->memory->owner == Team::None) return 0;
  std::size_t rank = 0;
  const auto search = [&](const Block& block) {
    const auto declares = [&](const Stmt& stmt) {
      return as<Alloc>(stmt) != nullptr && as<Alloc>(stmt)->buffer == local;
    };
    if (std::ranges::any_of(block, declares)) rank = owner_loops(block, local);
  };
  search(launch.body);
  walk(launch.body, [&](const Stmt& stmt) {
    for (const Block* inner : blocks(stmt)) search(*inner);
  });
  return rank;
}

}  // namespace lw::ir
