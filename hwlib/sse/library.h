// x86-64 with SSE up to 4.2. Costs are rough figures for recent cores.
#pragma once

#include <loopwright/hardware.h>

constexpr lw::target sse{.includes = "<immintrin.h>",
                         .flags = "-msse4.2",
                         .architecture = "x86_64",
                         .features = "sse4.2",
                         .extras = "reading",
                         .emulator = "-cpu max",
                         .preference = 10,
                         .enable = "sse4.2",
                         .present = "__builtin_cpu_supports(\"sse4.2\")"};

#define LW_REGISTERS 16
#define LW_WIDEST 128
#define LW_AVX2 0

// clang-format off: each header needs those before it
#include "../x86/shuffle_meanings.h"
#include "../x86/notation.h"
#include "../x86/width128.h"
#include "rows.h"
#include "../x86/intrinsics/family.h"
#include "../x86/loops/lane_masks.h"
#include "../x86/loops/words.h"
#include "../x86/loops/wide.h"
#include "../x86/loops/narrow.h"
#include "../x86/loops/extended.h"
#include "../x86/loops/beside_wide.h"
#include "../x86/loops/reductions.h"
#include "partial.h"
// clang-format on
