// What a region tests on entry. No test is undefined for any argument values.
#pragma once

#include <string>
#include <vector>

#include "backends/overlap.h"
#include "backends/printer.h"
#include "backends/rows.h"

namespace lw::backends {

/// A condition under which the original is sure to read a path. It is tested after its limits.
struct Prerequisite {
  std::vector<Limit> limits;
  ir::Expr condition;
};

/// In the order of testing: the others rely on the limits.
struct Guards {
  std::vector<Prerequisite> prerequisites;
  std::vector<Limit> limits;
  std::vector<ir::Expr> facts;
  Overlaps overlaps;
  std::vector<RowTest> rows;  ///< These are tested in the new code.
  std::string machine;        ///< A test of the machine, in C; may be empty.

  bool empty() const {
    return prerequisites.empty() && limits.empty() && facts.empty() && overlaps.pairs.empty() &&
           machine.empty();
  }
};

/// The guards for `body`, the region's new code as it will be printed.
Guards find_guards(const ir::Kernel& kernel, const Region& region, const ir::Block& body,
                   checker::Solver& solver, const RowGuards& rows = {});

/// Prints what the test needs, and returns the test, which is empty if the guards are. From then on
/// the printer relies on the declared facts and the limits.
std::string print_guards(Printer& printer, const Guards& guards);

/// Prints the assertions of the declared facts, under `LW_CHECK_FACTS`. Comes before the guards.
void print_fact_checks(Printer& printer, const Region& region);

}  // namespace lw::backends
