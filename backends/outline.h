// Loops over register tiles become functions of their own. Inside a deep nest, g++ and clang++
// spill the accumulators or the addresses of a tile that nearly fills the register file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backends/printer.h"

namespace lw::backends {

/// Whether an outlined function spells its elements as the source does, such as `long long`. Its
/// declaration must then do so too.
bool has_built_in_spelling(const ir::Symbol& buffer);

/// Whether some loop in `body` accumulates into at least half of a register file.
bool has_large_tile(const ir::Block& body);

/// The statements from `position` on that make one row of tiles: innermost loops over tiles, with
/// their tails. Empty if none starts there.
ir::Block row_of_tiles(const ir::Block& block, std::size_t position);

struct Variable {
  std::string name;
  std::string declaration;  ///< As a parameter.
  std::string argument;     ///< Its name, if this is empty.
};

/// The element type in words that mean the same at file scope, if there are any.
std::optional<std::string> pointee(const Dialect& dialect, const ir::Symbol& buffer);

/// What the names of a kernel's functions are made from.
std::string function_stem(const ir::Kernel& kernel);

/// Whether each statement that reads this scalar or register surely follows one that sets it. If
/// not, it may have no value, and passing it by value is undefined.
bool is_set_before_reads(const ir::Kernel& kernel, const ir::Sym& local);

/// Whether an OpenMP clause in `block` names something that is not among the `visible` variables.
bool has_foreign_clause(const ir::Block& block, const std::vector<Variable>& visible);

/// How a function receives a buffer, if it can. `written_rank` counts the subscripts that C takes.
std::optional<Variable> as_parameter(const Printer& printer, const ir::Sym& buffer,
                                     std::size_t written_rank, bool is_written);

/// Defines a function named after `stem` with this body, taking the `visible` variables that it
/// uses, and gives a call of it.
std::string define_outlined(Printer& printer, const std::string& stem, const std::string& body,
                            const std::vector<Variable>& visible, const std::string& result,
                            const std::string& attributes = "", bool may_be_inlined = false);
/// The same without a result, and prints the call.
void print_outlined(Printer& printer, const std::string& stem, const std::string& body,
                    const std::vector<Variable>& visible, const std::string& attributes = "");

}  // namespace lw::backends
