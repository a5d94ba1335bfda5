// Whether two pieces of code do the same, by evaluating both.
#pragma once

#include "checker/unrolled/surroundings.h"

namespace lw::checker::unrolled {

/// True only if `next` leaves what `old` does in all that is `live`, up to the kernel's opt-ins,
/// and accesses nothing and risks no trap that `old` does not. Both use the same terms.
bool has_same_effect(Evaluation& old, Evaluation& next, const Live& live);

/// The same once `next` has run `block`. False if it cannot.
bool has_same_effect(Evaluation& old, Evaluation& next, const ir::Block& block, const Live& live);

/// All integers, as cases that fix the remainder of one index.
struct Cases {
  ir::Expr index;
  std::int64_t modulus = 1;

  /// Makes the index `value` in `terms`, if a part of it can be solved for.
  void fix(Terms& terms, Term value) const;
};

/// True only if a loop at `context` that ends at `upper`, and then `kept`, do what `loop` and then
/// `rest` do. `known` holds after the loop, which writes nothing that `upper` or the cases read.
bool absorbs(const Context& context, const Known& known, const ir::Stmt& loop,
             const ir::Expr& upper, const ir::Block& rest, const Live& live, const Cases& cases,
             const ir::Block& kept = {});

/// `a op b`, which wraps where it is signed.
Term combination(Terms& terms, ir::OpKind op, Term a, Term b);

}  // namespace lw::checker::unrolled
