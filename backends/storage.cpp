#include "backends/storage.h"

#include <algorithm>

#include "ir/simplify.h"
#include "ir/traverse.h"

namespace lw::backends {
namespace {

using namespace ir;

constexpr std::int64_t kStackBytes = 8 << 10;
constexpr std::int64_t kLargestOriginalBytes = 64 << 10;
constexpr std::int64_t kMostElements = std::int64_t{1} << 48;

/// What surrounds a block.
struct Frame {
  std::int64_t stack_bytes = 0;
  std::vector<std::size_t> blocks_in_use;
  Block threads_loops;
};

class Planner {
 public:
  explicit Planner(const std::vector<Sym>& original) : original_(original) {}

  void plan(const Block& block, Frame frame) {
    for (const Stmt& stmt : block) {
      if (const auto* alloc = as<Alloc>(stmt); alloc && !fits_on_stack(alloc->buffer, frame))
        put_on_heap(stmt, frame);
      for (const Block* body : blocks(stmt)) {
        Frame inner = frame;
        if (const auto* loop = as<For>(stmt); loop && loop->level == Level::Threads)
          inner.threads_loops.push_back(stmt);
        plan(*body, std::move(inner));
      }
    }
  }

  Storage storage;

 private:
  bool fits_on_stack(const Sym& local, Frame& frame) const {
    if (local->memory || local->rank() == 0) return true;
    const auto count = element_count(*local);
    if (!count) return false;
    const std::int64_t size = *count * bytes(local->type);
    if (std::ranges::count(original_, local) > 0) return size <= kLargestOriginalBytes;
    if (frame.stack_bytes + size > kStackBytes) return false;
    frame.stack_bytes += size;
    return true;
  }

  void put_on_heap(const Stmt& alloc, Frame& frame) {
    const HeapBlock wanted{as<Alloc>(alloc)->buffer, !frame.threads_loops.empty()};
    const auto will_do = [&](std::size_t number) {
      const HeapBlock& block = storage.blocks[number];
      return std::ranges::count(frame.blocks_in_use, number) == 0 &&
             block.per_thread == wanted.per_thread &&
             block.first_user->type == wanted.first_user->type &&
             same(block.first_user->shape, wanted.first_user->shape);
    };
    std::size_t number = 0;
    while (number < storage.blocks.size() && !will_do(number)) ++number;
    if (number == storage.blocks.size()) storage.blocks.push_back(wanted);
    storage.block_of[alloc] = number;
    frame.blocks_in_use.push_back(number);
    if (wanted.per_thread) {
      storage.sliced_loops.insert(frame.threads_loops.front());
      storage.serial_loops.insert(frame.threads_loops.begin() + 1, frame.threads_loops.end());
    }
  }

  const std::vector<Sym>& original_;
};

}  // namespace

Storage plan_storage(const Block& block, const std::vector<Sym>& original) {
  Planner planner(original);
  planner.plan(block, {});
  return std::move(planner.storage);
}

std::optional<std::int64_t> element_count(const Symbol& local) {
  std::int64_t count = 1;
  for (const Expr& extent : local.shape) {
    const auto value = constant(simplify(extent));
    if (!value || *value > kMostElements / count) return std::nullopt;
    count *= std::max<std::int64_t>(*value, 1);
  }
  return count;
}

}  // namespace lw::backends
