// Which locals go on the heap.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ir/stmt.h"

namespace lw::backends {

/// One allocation. Locals of one type and shape share it if their lifetimes do not meet.
struct HeapBlock {
  ir::Sym first_user;
  bool per_thread = false;  ///< It has a slice for each thread.
};

struct Storage {
  std::vector<HeapBlock> blocks;
  std::unordered_map<ir::Stmt, std::size_t> block_of;  ///< By `Alloc`.
  /// The outermost threads loops around such an `Alloc`; their threads number the slices.
  std::unordered_set<ir::Stmt> sliced_loops;
  /// Threads loops in between. They must run serially, since their threads would share a slice.
  std::unordered_set<ir::Stmt> serial_loops;
};

/// `original` holds the locals that the user declared, which may stay on the stack when larger.
Storage plan_storage(const ir::Block& block, const std::vector<ir::Sym>& original);

/// Nothing if it depends on a parameter or is beyond any machine.
std::optional<std::int64_t> element_count(const ir::Symbol& local);

}  // namespace lw::backends
