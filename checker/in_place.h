// Whether code written for two arrays also works when they are one.
#pragma once

#include "checker/context.h"

namespace lw::checker {

/// True only if `block`, with `input` and `output` at one address, does just what it would do with
/// `input` a separate copy: it never reads an element of `input` that it may have written through
/// `output`. Two equivalent blocks of which this holds are thus equivalent in place too.
bool works_in_place(const Context& context, const ir::Block& block, const ir::Sym& input,
                    const ir::Sym& output);

}  // namespace lw::checker
