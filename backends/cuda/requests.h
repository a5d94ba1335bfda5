// The addresses that a launch's warps send to memory, for given sizes. Long loops are sampled.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "checker/effects.h"
#include "ir/gpu.h"
#include "ir/traverse.h"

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

/// One execution by a warp, or for a tile by its team.
struct Request {
  struct Element {
    int lane = 0;
    std::int64_t offset = 0;  ///< In elements from the start of the buffer.
  };
  std::vector<Element> elements;  ///< Never empty.
  std::int64_t row_length = 1;    ///< The buffer's last extent.
  double weight = 1;              ///< How many executions it stands for.
  bool has_addresses = true;      ///< False if they depend on data.
  /// False if a condition or a bound depends on data. It is then taken to run once.
  bool is_sure = true;
};

/// `sizes` gives each parameter a constant.
void sample_requests(const Traffic& traffic, std::int64_t block_threads,
                     const ir::Substitution& sizes,
                     const std::function<void(const Request&)>& visit);

/// How often the innermost body on the path runs.
double count_executions(const ir::Path& path, const ir::Substitution& sizes);

}  // namespace lw::backends::cuda
