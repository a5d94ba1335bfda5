// From CUDA C++ to the C++ that the emulator runs.
#pragma once

#include <string>
#include <string_view>

namespace lw::runner::gpu {

/// Rewrites launches, shared variables and the `asm` statements of device functions in a
/// preprocessed file. Lines keep their numbers. What is malformed is left for the compiler to
/// report.
std::string translate(std::string_view preprocessed);

}  // namespace lw::runner::gpu
