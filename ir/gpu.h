// The shape of code whose loops are bound to a GPU. docs/gpu.md gives the model.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/site.h"
#include "ir/target.h"

namespace lw::ir {

constexpr std::int64_t kWarpThreads = 32;
constexpr std::int64_t kWarpGroupThreads = 128;

/// Who runs one iteration of a loop at this level; `None` off the GPU.
Team team_of(Level level);
/// The same for a statement, which may be no loop.
Team team_of(const Stmt& stmt);
/// Who runs a statement together, given the statements around it; `None` on the host.
Team team_at(const Path& path);
/// "thread", "warp", "warp group" or "block".
std::string_view name(Team team);
/// The threads in a team narrower than a block.
std::int64_t threads_of(Team team);

bool uses_gpu(const Block& block);

/// An outermost loop over blocks, with the loops over blocks that are nested directly in it.
struct Launch {
  std::vector<Stmt> grid;  ///< Outermost first.
  Block body;              ///< What one block runs.
};

Launch launch_of(const Stmt& outermost);

/// The threads of each block: the most that one of its loops or instructions takes, in whole warps.
std::int64_t block_threads(const Launch& launch);

bool is_shared(const Symbol& buffer);
/// Whether code other than instructions may touch it.
bool is_plain(const Symbol& buffer);

/// The bytes of the dimensions from `first` on; INT64_MAX unless that is a constant that fits.
std::int64_t constant_bytes(const Symbol& buffer, std::size_t first = 0);

/// Where each buffer of a launch lies in shared memory. A buffer may take the place of one whose
/// last use comes before its declaration.
struct SharedLayout {
  struct Entry {
    Sym buffer;
    std::int64_t offset = 0;  ///< In bytes, like `bytes`.
    std::int64_t bytes = 0;
  };
  std::vector<Entry> entries;
  /// The `setup` of each queue that has one, and where its own bytes start.
  std::vector<std::pair<std::string, std::int64_t>> setups;
  std::int64_t bytes = 0;

  /// Whether they are one buffer, or two that share a byte.
  bool overlap(const Sym& a, const Sym& b) const;
};

/// Shapes must be constants. Each buffer starts at a multiple of 128 bytes, or 1024 if swizzled.
SharedLayout shared_layout(const Launch& launch);

/// For each local of a launch in a memory that a team narrower than its declaration's owns: how
/// many of its first subscripts name that owner. They take no storage, and are not printed.
std::size_t owner_rank(const Launch& launch, const Sym& local);

}  // namespace lw::ir
