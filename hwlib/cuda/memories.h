// The memories that plain code reaches on every CUDA GPU.
#pragma once

#include <loopwright/hardware.h>

constexpr lw::memory registers{.owner = lw::team::thread, .plain = true};
constexpr lw::memory shared{.owner = lw::team::block, .plain = true};

// For rows of so many bytes. Eight rows' pieces of one column then lie in eight different banks.
constexpr lw::memory shared_swizzled32{.owner = lw::team::block, .plain = true, .swizzle = 32};
constexpr lw::memory shared_swizzled64{.owner = lw::team::block, .plain = true, .swizzle = 64};
constexpr lw::memory shared_swizzled128{.owner = lw::team::block, .plain = true, .swizzle = 128};
