// Code that runs where the original ran nothing.
#pragma once

#include "checker/verdict.h"

namespace lw::checker {

/// Proves that nothing can tell whether the statement at `site` runs: it cannot trap, it reads
/// only what is initialised and may be read, and what it writes stays unspecified. It directly
/// follows the statement whose accesses justify its own. `entry` is the context of `site.root`.
Verdict unobservable(const Context& entry, const ir::Site& site);

/// Whether it is a signed sum, difference or product that its operands' types keep from
/// overflowing, as those of promoted bytes do.
bool never_overflows(const ir::Expr& value);

}  // namespace lw::checker
