// What relates the locals of two loops that run side by side. It starts as a guess, and is weakened
// until one round of the loops keeps it.
#pragma once

#include <array>

#include "checker/equiv/machine.h"
#include "checker/equiv/prover.h"

namespace lw::checker::equiv {

using Machines = std::array<Machine*, 2>;

class Invariant {
 public:
  /// Guesses that locals which the bodies write stay equal if they start so. `fine` is the side
  /// that takes several iterations for one of the other.
  Invariant(Terms& terms, const Machines& machines, const std::array<const ir::Block*, 2>& bodies,
            std::size_t fine);

  /// Gives those locals values of which nothing else is known.
  void impose(const Machines& machines);
  /// Drops what does not hold at the end of a round, and says whether there was any.
  bool weaken(const Machines& machines, Prover& prover);
  /// Guesses, once, that a scalar without a twin is the sum or the extreme of the other side's
  /// locals that take in the same arrays. `prover` knows what holds before the loops.
  bool guess_reductions(Prover& prover);

 private:
  struct Slot {
    std::size_t side;
    ir::Sym local;
    std::size_t cell;
    Term initial;           ///< Null unless it is surely set.
    Term last = nullptr;    ///< At the end of a round.
    std::size_t group = 0;  ///< The first slot that it equals.
    bool is_special = false;
  };
  struct Reduction {
    std::size_t total;
    OpKind kind;
    Term rest;  ///< May be null.
    std::vector<std::size_t> parts;
  };

  Cell& cell(const Machines& machines, std::size_t slot) const;
  Term combined(const Reduction& reduction, const std::function<Term(std::size_t)>& value) const;
  bool has_twin(std::size_t slot) const;

  Terms& terms_;
  std::size_t fine_;
  std::vector<Slot> slots_;
  std::vector<Reduction> reductions_;
  bool has_guessed_ = false;
};

}  // namespace lw::checker::equiv
