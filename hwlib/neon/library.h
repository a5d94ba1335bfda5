// Armv8.0's Advanced SIMD, little-endian. Costs are rough figures for a core with two vector pipes.
#pragma once

#include <loopwright/hardware.h>

#if defined(LW_EXTRA_dotprod) && defined(LW_EXTRA_fp16)
#define LW_FLAGS "-march=armv8.2-a+dotprod+fp16"
#define LW_EXTRA_FEATURES " dotprod fp16"
#define LW_ENABLE "arch=armv8.2-a+dotprod+fp16"
#define LW_PRESENT "(getauxval(AT_HWCAP) & HWCAP_ASIMDDP) && (getauxval(AT_HWCAP) & HWCAP_ASIMDHP)"
#elif defined(LW_EXTRA_dotprod)
#define LW_FLAGS "-march=armv8.2-a+dotprod"
#define LW_EXTRA_FEATURES " dotprod"
#define LW_ENABLE "arch=armv8.2-a+dotprod"
#define LW_PRESENT "(getauxval(AT_HWCAP) & HWCAP_ASIMDDP)"
#elif defined(LW_EXTRA_fp16)
#define LW_FLAGS "-march=armv8.2-a+fp16"
#define LW_EXTRA_FEATURES " fp16"
#define LW_ENABLE "arch=armv8.2-a+fp16"
#define LW_PRESENT "(getauxval(AT_HWCAP) & HWCAP_ASIMDHP)"
#else
#define LW_FLAGS ""
#define LW_EXTRA_FEATURES ""
#define LW_ENABLE ""
#define LW_PRESENT ""
#endif

constexpr lw::target neon{.includes = "<arm_neon.h>",
                          .flags = LW_FLAGS,
                          .architecture = "aarch64",
                          .features = "neon" LW_EXTRA_FEATURES,
                          .extras = "dotprod fp16 reading",
                          .emulator = "-cpu max",
                          .preference = 20,
                          .enable = LW_ENABLE,
                          .present = LW_PRESENT,
                          .present_includes = "<sys/auxv.h>"};

#define LW_FEATURES "neon"

#include "arithmetic.h"
#include "conditions.h"
#include "conversions.h"
#include "elementary.h"
#include "halves.h"
#include "moves.h"
#include "shuffles.h"

#ifdef LW_EXTRA_dotprod
#include "dotprod.h"
#endif
#ifdef LW_EXTRA_fp16
#include "fp16.h"
#endif
#ifdef LW_EXTRA_reading
#include "reading.h"
#endif
