// What must stand around new code so that it runs only where it means what the original does.
#pragma once

#include <string>

#include "backends/prelude.h"

namespace lw::backends {

/// Those of the `#if` branches that are open at this place, outermost first.
std::vector<std::string> conditions_around(const SourceRange& where);

/// Whether it is a template's, and other instances must keep the original.
bool spares_instances(const ir::KernelSource& source);

/// Declares the distances that `body` stores (see ir/moved_pointer.h), and moves the pointers.
std::string moving_pointers(std::string code, const ir::Kernel& kernel, const ir::Block& body);

/// Adds braces where `code` must be one statement, or must not declare names for what follows, and
/// keeps it out of constant evaluation and other instances of a template. The last mark of a
/// fallback then stands for those instances.
std::string enclosed(std::string code, const ir::KernelSource& source, Prelude& prelude);

/// Whole `lines` under the preprocessor's `conditions`, with `otherwise` in any other case.
std::string under_branches(const std::vector<std::string>& conditions, const std::string& lines,
                           const std::string& otherwise);

/// A condition for `#if` that holds at the preamble whenever new code at `offset` is compiled, so
/// that other configurations need not have its headers. Empty if it would always hold.
std::string condition_for_prelude(const ir::KernelSource& source, std::size_t offset);

}  // namespace lw::backends
