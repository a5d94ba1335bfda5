// x86-64 with AVX2, FMA and F16C. Costs are rough figures for recent cores.
#pragma once

#include <loopwright/hardware.h>

constexpr lw::target avx2{.includes = "<immintrin.h>",
                          .flags = "-mavx2 -mfma -mf16c",
                          .architecture = "x86_64",
                          .features = "avx2 fma f16c",
                          .emulator = "-cpu max",
                          .preference = 20};

#include "arithmetic.h"
#include "conditions.h"
#include "conversions.h"
#include "elementary.h"
#include "integers.h"
#include "moves.h"
