// The places at which a launch touches global and shared memory.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "checker/effects.h"
#include "ir/gpu.h"

namespace lw::backends::cuda {

/// What one statement reads from, or writes to, one buffer in global or shared memory.
struct Traffic {
  ir::Path path;  ///< From the function's body down to `stmt`.
  ir::Stmt stmt;
  ir::Expr element;  ///< For an instruction, its operand's first.
  bool is_write = false;
  /// Their paths start at `stmt`. Only an instruction has more than one, or any loops.
  std::vector<checker::Access> accesses;
  bool is_by_first_thread = false;  ///< The others of its team skip the statement.
  std::int64_t merged = 1;          ///< How many iterations of an unrolled loop it takes at once.

  const ir::Sym& buffer() const { return element.as<ir::Load>()->buffer; }
  /// Whether a team's instruction moves a tile, of which the IR does not say who takes what.
  bool is_tile() const;
};

/// In source order. `path` leads to the launch.
std::vector<Traffic> traffic_of(const ir::Stmt& launch, const ir::Path& path);

/// The same with `count` iterations at a time of the innermost loop that it depends on, if that is
/// unrolled and nothing stands in the way of moving them together.
std::optional<Traffic> merged(const Traffic& traffic, std::int64_t count, const ir::Stmt& launch);

}  // namespace lw::backends::cuda
