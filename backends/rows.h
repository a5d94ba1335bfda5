// Guards for rows that have addresses of their own, tested in each iteration that picks them.
#pragma once

#include <memory>

#include "backends/overlap.h"
#include "ir/access.h"

namespace lw::backends {

/// That two spans are apart. The span of an array of rows counts the columns of any one.
struct RowTest {
  Span a;
  Span b;
  /// Of the Bool array that stands for the test. It takes a subscript for each row.
  std::shared_ptr<ir::Access> spelling;
};

struct RowGuards {
  /// The region's new code. Each reordered body is under its tests, beside the original order.
  ir::Block body;
  std::vector<RowTest> tests;
  bool cover_all_rows = false;
};

/// If some rows cannot be tested so, none are.
RowGuards guard_rows(const checker::Context& entry, const Region& region);

}  // namespace lw::backends
