// Plain C and C++, for any machine.
#pragma once

#include <loopwright/hardware.h>

constexpr lw::target scalar;
