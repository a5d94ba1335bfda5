// What evaluated code leaves behind, as single assignments. Nothing in this folder is trusted.
#pragma once

#include "checker/unrolled/surroundings.h"

namespace lw::rewrites::rolling {

using checker::unrolled::Evaluation;
using checker::unrolled::Live;
using checker::unrolled::Term;
using checker::unrolled::Terms;

/// What becomes of a long sum, or of another reduction.
enum class Sums : std::uint8_t {
  Whole,      ///< It stays one expression.
  InOrder,    ///< One update for each step.
  Regrouped,  ///< One for each term, in any order.
};

enum class Phase : std::uint8_t { Start, Main, Finish, Return };

struct Update {
  Term target = nullptr;  ///< An element, or null for the result.
  Term value = nullptr;
  Term condition = nullptr;
  Phase phase = Phase::Main;
  /// Its place among the updates of its target; none if they may run in any order.
  std::optional<std::size_t> step = 0;
  std::size_t time = 0;
  ir::Stmt writer;
};

struct Updates {
  std::vector<Update> list;
  std::vector<ir::Sym> locals;  ///< New ones that they use.
  bool has_steps = false;       ///< Some sum was taken apart.
};

Updates updates_of(Evaluation& evaluation, const Live& live, Sums sums);

}  // namespace lw::rewrites::rolling
