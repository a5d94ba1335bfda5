// The choice between a region's new code and its original.
#pragma once

#include <string>
#include <string_view>

#include "backends/statement_printer.h"

namespace lw::backends {

/// Alone on a line, it stands for the original code, which must not go through the formatter.
constexpr std::string_view kFallbackMark = "// loopwright: original";

struct Dispatch {
  ir::Block body;
  std::string guard;  ///< Empty if there is none.
  std::string probe;  ///< A statement for each run of the new code, or empty.
};

/// Prints the new code, to run if the guard holds and its scratch can be had. Unless that is
/// always so, it also prints the fallback's mark, once.
void print_dispatch(Printer& printer, const Region& region, const Excerpt& excerpt,
                    const Dispatch& dispatch);

}  // namespace lw::backends
