// Checked rewrites that bring the loops of two kernels into one order.
#pragma once

#include <optional>
#include <string_view>

#include "checker/equiv/pair.h"
#include "checker/solver.h"
#include "engine/equiv_inputs.h"

namespace lw::engine {

enum class LoopForm : std::uint8_t { Sorted, Fused, Distributed };

/// What was done, as in "after interchanging loops".
std::string_view describe(LoopForm form);

/// The kernel with one symbol for each array that is passed twice, so that rewrites see its
/// dependences. Nothing if their shapes differ.
std::optional<ir::Kernel> placed(ir::Kernel kernel, const checker::equiv::Placement& placement);

struct Reformed {
  ir::Kernel kernel;  ///< It means the original only under its `guarded` facts.
  bool has_changed = false;
  /// False if a sum that may overflow was made to wrap, so that it is defined more often.
  bool keeps_faults = true;
};

/// Nothing if the kernel cannot be prepared.
std::optional<Reformed> reformed(const ir::Kernel& as_read, LoopForm form, checker::Solver& solver);

/// What `k:lift()` makes of it; nothing if it stays as it is.
std::optional<ir::Kernel> lifted(const EquivSide& side, const std::vector<ir::OptIn>& allowed);

}  // namespace lw::engine
