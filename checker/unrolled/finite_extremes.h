// Minima and maxima that are written out with care for NaN and for the sign of zero, as Arm's are.
#pragma once

#include "checker/unrolled/terms.h"

namespace lw::checker::unrolled {

/// The plain minimum or maximum that a selection among floats equals if they are finite and zero
/// has no sign; or null.
Term as_finite_extreme(Terms& terms, Term test, Term then, Term otherwise);

}  // namespace lw::checker::unrolled
