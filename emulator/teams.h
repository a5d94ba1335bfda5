// What CUDA C++ has built in for the threads of a block or warp. Only barriers order memory.
#pragma once

#include "emulator/block.h"

namespace lw::emulator {

std::uint64_t shuffle(Thread& thread, unsigned mask, std::uint64_t value, Shuffle kind,
                      unsigned operand, unsigned width);
void require_whole_warp(const Thread& thread);

}  // namespace lw::emulator
