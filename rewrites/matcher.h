// Proposes instructions for loops. Nothing here is trusted: `replace` checks each proposal.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "ir/kernel.h"
#include "ir/target.h"

namespace lw::rewrites {

/// A call whose meaning looks like `stmt`, if there is one.
std::optional<ir::Call> match(const std::shared_ptr<const ir::Instruction>& instruction,
                              const ir::Stmt& stmt);

/// Whether it approximates what exact instructions can compute, so that scripts should see it only
/// under `approximate`.
bool is_optional_approximation(const ir::Instruction& instruction);

/// Whether each immediate is given a constant that the preconditions do not rule out.
bool has_immediates(const ir::Instruction& instruction, const std::vector<ir::Expr>& arguments);

/// The operands of the register-to-register instruction that covers most of the top of `value`.
/// Nothing if the target has none of that many lanes for its outermost operation.
std::optional<std::vector<ir::Expr>> register_operands(const ir::Target& target,
                                                       const ir::Expr& value, std::int64_t lanes,
                                                       const ir::Kernel& kernel);

/// An instruction from registers to a register, and what it gives each lane.
struct Formula {
  std::shared_ptr<const ir::Instruction> instruction;
  ir::Expr value;
};

/// Those whose result is a row of `type`, in the library's order.
std::vector<Formula> formulas(const ir::Target& target, ir::Type type);

}  // namespace lw::rewrites
