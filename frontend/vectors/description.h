// An instruction's description, run on expressions.
#pragma once

#include "frontend/vectors/value.h"
#include "ir/target.h"

namespace lw::frontend {

/// In terms of the scalar arguments, and of loads from the instruction's own parameters.
struct Effect {
  struct Store {
    ir::Expr condition;
    ir::Sym pointer;
    ir::Expr offset;
    ir::Expr value;
  };

  std::vector<ir::Expr> result;  ///< Its lanes, or one scalar, or nothing.
  std::vector<Store> stores;
  std::vector<ir::Expr> preconditions;  ///< Those that constants do not settle as true.
  std::string obstacle;                 ///< If not empty, why the description cannot be run so.
};

/// `known` has, for each parameter, a scalar's value, or a row's lanes with null for those that are
/// not constant, or nothing for a pointer.
Effect run_description(const ir::Instruction& instruction,
                       const std::vector<std::vector<ir::Expr>>& known);

/// If each lane is the same combination of the bits in that lane of integer operands, that
/// expression; else null.
ir::Expr bitwise_formula(const ir::Instruction& instruction);

}  // namespace lw::frontend
