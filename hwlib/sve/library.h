// Arm's Scalable Vector Extension. A row is the first LW_VECTOR_BITS bits of a register, and every
// instruction is predicated to them, so the code is right on any longer vectors too. Costs are
// rough figures for a core with two vector pipes.
#pragma once

#include <loopwright/hardware.h>

constexpr lw::target sve{.includes = "<arm_sve.h>",
                         .flags = "-march=armv8.2-a+sve",
                         .architecture = "aarch64",
                         .features = "sve",
                         .lengths = "128 256 512",
                         .length = "svcntb() * 8",
                         .emulator = "-cpu max,sve-default-vector-length={bytes}",
                         .enable = "arch=armv8.2-a+sve",
                         .present = "getauxval(AT_HWCAP) & HWCAP_SVE",
                         .present_includes = "<sys/auxv.h>"};

#define LW_FEATURES "sve"

#include "arithmetic.h"
#include "conditions.h"
#include "conversions.h"
#include "elementary.h"
#include "halves.h"
#include "moves.h"
#include "shuffles.h"
