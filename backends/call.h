// Hardware instructions as C expressions.
#pragma once

#include <unordered_map>

#include "backends/printer.h"

namespace lw::backends {

/// The code that stands for each register whose defining call was folded into its use.
using FoldedCalls = std::unordered_map<ir::Sym, Code>;

/// Whether an index argument is known to fit an `int`: by its range, or because preconditions
/// bound it on both sides.
bool fits_int(const Printer& printer, const ir::Call& call, std::size_t number);

/// The instruction's form on the call's arguments, without the destination of its result.
Code print_call(const Printer& printer, const ir::Call& call, const FoldedCalls& folded);

/// The host's expression that makes `object` for an instruction with a `prepare`.
std::string print_preparation(const Printer& printer, const ir::Call& call,
                              const std::string& object);

}  // namespace lw::backends
