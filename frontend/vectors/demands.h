// What vector code asks of the machine beyond the values of its lanes. New code asks for neither,
// so these do nothing unless `ParseOptions::keeps_demands` is set.
#pragma once

#include "frontend/reading.h"

namespace lw::frontend {

/// The address of `first` must be a multiple of `bytes`. For an array of the caller's, this obliges
/// the offset and notes the array.
void demand_alignment(Reading& reading, const Pointer& first, std::int64_t bytes,
                      const clang::Expr* use);

/// A lane that the source leaves undefined: zero, or with demands kept, any value.
ir::Expr undefined_lane(Reading& reading, const ir::Expr& zero, const clang::Expr* use);

}  // namespace lw::frontend
