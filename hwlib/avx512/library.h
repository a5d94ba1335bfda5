// x86-64 with AVX-512 F, BW, DQ and VL. Costs are rough figures for recent cores.
#pragma once

#include <loopwright/hardware.h>

#ifdef LW_EXTRA_vnni
#define LW_VNNI(before, after) before "avx512vnni" after
#else
#define LW_VNNI(before, after)
#endif
#ifdef LW_EXTRA_bf16
#define LW_BF16(before, after) before "avx512bf16" after
#else
#define LW_BF16(before, after)
#endif

// GCC 12's own header initialises variables with themselves, which its -Wall warns of.
constexpr lw::target avx512{
    .includes = "<immintrin.h>",
    .flags = "-mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma -mf16c -Wno-init-self" LW_VNNI(
        " -m", "") LW_BF16(" -m", ""),
    .architecture = "x86_64",
    .features = "avx512f avx512bw avx512dq avx512vl fma f16c" LW_VNNI(" ", "") LW_BF16(" ", ""),
    .extras = "vnni bf16 reading",
    .stand_ins = "stand_ins.c",
    .preference = 30,
    .enable = "avx512f,avx512bw,avx512dq,avx512vl,fma,f16c" LW_VNNI(",", "") LW_BF16(",", ""),
    .present =
        "__builtin_cpu_supports(\"avx512f\")"
        " && __builtin_cpu_supports(\"avx512bw\")"
        " && __builtin_cpu_supports(\"avx512dq\")"
        " && __builtin_cpu_supports(\"avx512vl\")"
        " && __builtin_cpu_supports(\"fma\")"
        " && __builtin_cpu_supports(\"f16c\")" LW_VNNI(" && __builtin_cpu_supports(\"", "\")")
            LW_BF16(" && __builtin_cpu_supports(\"", "\")")};

#define LW_REGISTERS 32
#define LW_WIDEST 512
#define LW_AVX2 1

// clang-format off: each header needs those before it
#include "meanings.h"
#include "../x86/notation.h"
#include "rows.h"
#include "masks.h"

#include "../x86/width128.h"
#include "../x86/intrinsics/family.h"
#include "masked.h"
#include "extras.h"

#include "../x86/width256.h"
#include "../x86/intrinsics/family.h"
#include "../x86/loops/words.h"
#include "../x86/loops/backwards.h"
#include "masked.h"
#include "extras.h"

#include "../x86/width512.h"
#include "../x86/intrinsics/family.h"
#include "only512.h"
#include "../x86/loops/words.h"
#include "../x86/loops/wide.h"
#include "../x86/loops/narrow.h"
#include "../x86/loops/reductions.h"
#include "../x86/loops/half_floats.h"
#include "../x86/loops/strided.h"
#include "../x86/loops/backwards.h"
#include "../x86/loops/tables.h"
#include "masked.h"
#include "conversions.h"
#include "scattered.h"
#include "extras.h"
// clang-format on
