#pragma once

#include "backends/printer.h"
#include "backends/region.h"

namespace lw::backends {

/// Prints what must come before the region's guards: a static assertion for each choice of macro or
/// platform that the new code rests on, and the source's own opening asserts, if the region holds
/// any.
void print_premises(Printer& printer, const Region& region);

}  // namespace lw::backends
