// Questions about terms, put to Z3 as bit-vectors.
#pragma once

#include "checker/equiv/circuit.h"
#include "checker/solver.h"

namespace lw::checker::equiv {

struct BitQuestion {
  Term goal = nullptr;
  TermSet cuts;  ///< Taken as unknowns in their ranges.
  /// Otherwise operations that round are unknown functions, and a counterexample may be unreal.
  bool follows_ieee = false;
  bool is_finite = false;  ///< No float is NaN or infinite, unless it is special.
  unsigned work_limit = 0;
};

struct BitAnswer {
  Satisfiable can_fail = Satisfiable::Unknown;
  Assignment counterexample;
  std::uint64_t work = 0;
};

BitAnswer solve_bits(const BitQuestion& question);

}  // namespace lw::checker::equiv
