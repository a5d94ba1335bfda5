// x86-64 with AVX2, FMA and F16C. Costs are rough figures for recent cores.
#pragma once

#include <loopwright/hardware.h>

constexpr lw::target avx2{.includes = "<immintrin.h>",
                          .flags = "-mavx2 -mfma -mf16c",
                          .architecture = "x86_64",
                          .features = "avx2 fma f16c",
                          .extras = "reading",
                          .emulator = "-cpu max",
                          .preference = 20,
                          .enable = "avx2,fma,f16c",
                          .present =
                              "__builtin_cpu_supports(\"avx2\")"
                              " && __builtin_cpu_supports(\"fma\")"
                              " && __builtin_cpu_supports(\"f16c\")"};

#define LW_REGISTERS 16
#define LW_WIDEST 256
#define LW_AVX2 1
#define LW_PACKED(row) packed_##row

// clang-format off: each header needs those before it
#include "../x86/shuffle_meanings.h"
#include "../x86/notation.h"
#include "rows.h"

#include "../x86/width128.h"
#include "../x86/intrinsics/family.h"

#include "../x86/width256.h"
#include "../x86/intrinsics/family.h"
#include "../x86/loops/lane_masks.h"
#include "../x86/loops/words.h"
#include "../x86/loops/wide.h"
#include "../x86/loops/narrow.h"
#include "../x86/loops/extended.h"
#include "../x86/loops/beside_wide.h"
#include "../x86/loops/reductions.h"
#include "../x86/loops/half_floats.h"
#include "../x86/loops/strided.h"
#include "../x86/loops/backwards.h"
#include "../x86/loops/tables.h"
#include "pairs.h"
#include "partial.h"
#include "synonyms.h"
// clang-format on
