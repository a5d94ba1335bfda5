// The text of OpenMP directives. It is read alike whether or not the flags turn OpenMP on.
#pragma once

#include <string>
#include <vector>

#include "frontend/tokens.h"
#include "ir/expr.h"

namespace lw::frontend {

/// All that the directives before one statement say.
struct OpenMp {
  struct Reduction {
    std::string name;
    ir::OpKind combiner;
  };
  struct Clause {
    std::string name;
    std::vector<Token> argument;
  };

  SourceRange where;  ///< Of the last; nowhere if there is none.
  bool starts_team = false;
  bool shares_loop = false;
  bool has_simd = false;
  bool is_atomic = false;
  int collapse = 1;
  std::vector<std::string> privates;
  std::vector<std::string> copies;  ///< From `firstprivate`.
  std::vector<Reduction> reductions;
  std::vector<Clause> tuning;  ///< Those that bear on speed alone.
};

/// Adds what the directives just before `statement` say, and refuses any part that is not
/// understood. One that stands alone in an `#ifdef _OPENMP` counts even if that was skipped.
void add_directives(const Parsed& parsed, std::span<const Token> tokens,
                    const clang::Stmt* statement, OpenMp& said);

}  // namespace lw::frontend
