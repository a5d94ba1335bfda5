// Where each bit of a value comes from, so that lanes which were packed and unpacked are found
// again.
#pragma once

#include "checker/unrolled/terms.h"

namespace lw::checker::unrolled {

/// Whether it is a conversion, shift or mask, whose bits may be those of other terms.
bool moves_bits(Term term);

/// The low 64 bits of a C integer in two's complement. A source is the term itself if its bits
/// cannot be traced further.
const std::vector<Bit>& traced_bits(Term term);

/// For such an operation on C integers: the same bits, taken straight from their sources if that is
/// simpler. Otherwise `plain`, which equals it.
Term by_bits(Terms& terms, Term operation, Term plain);

/// For a bit cast to a float: the float whose bits those are, its magnitude or its negation; or
/// else the cast.
Term float_of_bits(Terms& terms, Term cast);

}  // namespace lw::checker::unrolled
