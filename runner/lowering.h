// Running code for a processor that is not here, by compiling its LLVM IR for the one that is.
#pragma once

#include <string>
#include <string_view>

#include "runner/words.h"

namespace lw::runner {

/// A program that reaches an intrinsic without a stand-in prints this and the name, and exits.
inline constexpr std::string_view kNoStandIn = "loopwright: no stand-in for ";

/// Unoptimised LLVM IR without its processor's attributes. Each call of an intrinsic that belongs
/// to a `missing` feature, or that the text of `stand_ins` names, goes to a C function instead:
/// "llvm.ARCH.a.b" to "lw_a_b", which takes pointers to the result and to each argument.
std::string lower(const std::string& code, const Words& missing, const std::string& stand_ins);

/// The intrinsic that a program's log says has no stand-in, or empty.
std::string missing_stand_in(const std::string& log);

}  // namespace lw::runner
