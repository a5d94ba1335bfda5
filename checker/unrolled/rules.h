// The exact identities by which terms are simplified. Each function takes an operation on
// simplified operands, and gives a term with the same value.
#pragma once

#include "checker/modular.h"
#include "checker/unrolled/terms.h"

namespace lw::checker::unrolled {

Term by_rules(Terms& terms, Term operation);
/// For an operation that gives an index.
Term by_index_rules(Terms& terms, Term operation);
/// For one that gives a C integer. Where the ranges allow, it is done in `int`, as C would.
Term by_integer_rules(Terms& terms, Term operation);
/// For a comparison of indices or of C integers.
Term by_comparison_rules(Terms& terms, Term comparison);

/// An index as a constant and the rest.
std::pair<Term, ir::Wide> base_and_offset(Terms& terms, Term index);

/// Looks through the conversions between C integers that keep the value.
Term number(Term term);
/// Looks through those that keep the low `bits` bits.
Term low_bits(Term term, int bits);
/// A C integer in another type, with no look at how its bits were put together.
Term converted(Terms& terms, ir::Type type, Term term);
/// `&`, `|`, `^` or a shift by a constant, likewise.
Term bitwise(Terms& terms, ir::OpKind op, ir::Type type, Term a, Term b);

ir::Type unsigned_type(int bits);

}  // namespace lw::checker::unrolled
