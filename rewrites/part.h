// Naming a part of a statement's expressions by a pattern.
#pragma once

#include <string>

#include "checker/eager.h"

namespace lw::rewrites {

struct Part {
  ir::Expr value;
  checker::Guards guards;  ///< Of the occurrence that has the fewest.
};

/// The first part that matches, outermost first: of an assignment's value, or of an `if`'s
/// condition and then of its value if it holds just one assignment. Bad input if there is none.
Part find_part(const ir::Stmt& stmt, const std::string& pattern);

/// `stmt` with `replacement` for each occurrence of the part that has at least its guards.
ir::Stmt with_part(const ir::Stmt& stmt, const Part& part, const ir::Expr& replacement);

}  // namespace lw::rewrites
