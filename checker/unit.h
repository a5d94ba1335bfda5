// Whether a program uses a matrix unit or an accelerator as its library requires.
#pragma once

#include "checker/verdict.h"

namespace lw::checker {

/// Proves that each instruction runs with the settings that it needs, written in the same visit by
/// the same thread, and that threads share nothing of the unit. Every step must preserve this, so
/// no rewrite can part an instruction from its configuration.
Verdict configured(const Context& entry, const ir::Block& body);

/// Proves that locals fit their addressed memories together and are not cleared while in use, that
/// numbered registers have constant numbers, and that no plain code races with the unit.
Verdict fits_unit(const ir::Block& body);

/// Proves that an operand of two dimensions starts where the instruction can address it, and that
/// a window has its buffer's stride.
Verdict addressable(const Context& context, const ir::Stmt& call, std::size_t operand);

}  // namespace lw::checker
