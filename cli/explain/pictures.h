// How a kernel moves through memory at given sizes: estimates from its subscripts, with no data.
#pragma once

#include "cli/explain/touches.h"

namespace lw::cli {

/// A grid over a box of elements, and the order in which its cells are first touched.
struct Traversal {
  Box box;
  std::int64_t cell_rows = 1;  ///< Elements in a cell, like `cell_columns`.
  std::int64_t cell_columns = 1;
  int rows = 0;  ///< Cells in the grid, like `columns`.
  int columns = 0;
  std::vector<int> order;  ///< Each is `row * columns + column`.
};

struct Amount {
  std::int64_t bytes = 0;  ///< A lower bound unless the extent is `All`.
  Touches::Extent extent = Touches::Extent::All;
};

/// What the whole call touches, or the middle iteration of a loop.
struct WorkingSet {
  std::string loop;  ///< Empty for the whole call.
  int depth = 0;
  std::int64_t trips = 1;
  std::vector<Amount> amounts;  ///< One for each of `Pictures::buffers`.
  Amount total;
};

struct Pictures {
  struct Buffer {
    std::string name;
    bool is_local = false;
    /// All of it, then where it starts if that showed no single elements. None if data decides.
    std::vector<Traversal> traversals;
  };
  std::vector<Buffer> buffers;  ///< The largest few; totals count all.
  /// The whole call, then the loops that do most of the work, in source order.
  std::vector<WorkingSet> working_sets;
};

Pictures draw(const Nest& nest);

}  // namespace lw::cli
