// What a file's functions hold, without a script.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checker/effort.h"
#include "engine/run.h"
#include "ir/function.h"

namespace lw::engine {

/// A loop that is outermost in its region, or one that is not read.
struct Nest {
  std::string name;  ///< As a script would give it: "i" or "j#2".
  SourceRange where;
  int depth = 0;  ///< How many unread loops lie around it.

  std::optional<std::size_t> region;  ///< Which of its function's regions holds it, if one does.
  ir::StmtId loop = 0;                ///< Its id there, which `checker::prepare` keeps.
  std::vector<Diagnostic> obstacles;  ///< Otherwise, all that is in its way.
};

/// In source order, outer loops first.
std::vector<Nest> nests_of(const ir::Function& function);

/// Reads the function `name`, or every function with a loop if `name` is empty. The regions cannot
/// be printed. With a `solver` they are prepared, and a loop that cannot be is unread, as it is for
/// scripts; without one they come straight from the front end.
std::vector<ir::Function> survey(const Job& job, const std::string& name,
                                 checker::Solver* solver = nullptr,
                                 checker::Effort effort = checker::Effort::Full);

}  // namespace lw::engine
