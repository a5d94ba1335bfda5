// Whether one kernel can stand for another: by testing, by induction, and size by size.
#pragma once

#include <optional>

#include "checker/equiv/bounded.h"
#include "engine/equiv_inputs.h"

namespace lw::engine {

struct Finding {
  enum class Kind : std::uint8_t { Different, Undecided, EqualUpTo, Equal };
  Kind kind = Kind::Undecided;
  std::vector<ir::OptIn> needs;
  std::string method;               ///< For `Equal`.
  std::vector<std::string> guards;  ///< What the rewrites in its proof assumed.
  /// The example of `Different` comes from the IR, and has yet to be run.
  checker::equiv::Coverage coverage;
};

struct Judgement {
  Finding finding;                   ///< Under the opt-ins that were allowed.
  std::optional<Finding> with_more;  ///< If that is no equality, and further opt-ins give one.
};

/// Without `up_to`, sizes are tried as far as a moderate amount of work goes.
Judgement judge(const EquivQuestion& question, std::optional<std::int64_t> up_to);

}  // namespace lw::engine
