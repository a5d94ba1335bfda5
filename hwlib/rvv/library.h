// RISC-V's vector extension 1.0. A row is the first LW_VECTOR_BITS bits of a register, and every
// instruction is given its length, so the code is right on any longer vectors too. Costs are rough
// figures for a core with one vector pipe.
#pragma once

#include <loopwright/hardware.h>

#ifdef LW_EXTRA_zvfh
#define LW_FLAGS "-march=rv64gcv_zfh_zvfh"
#define LW_EXTRA_FEATURES " zfh zvfh"
#define LW_ENABLE ""  // AT_HWCAP does not tell of it.
#else
#define LW_FLAGS "-march=rv64gcv"
#define LW_EXTRA_FEATURES ""
#define LW_ENABLE "arch=+v"
#endif

// The emulator fills the lanes that an instruction leaves unspecified with ones.
constexpr lw::target rvv{
    .includes = "<riscv_vector.h>",
    .flags = LW_FLAGS,
    .architecture = "riscv64",
    .features = "v" LW_EXTRA_FEATURES,
    .extras = "zvfh",
    .lengths = "128 256 512",
    .length = "__riscv_vlenb() * 8",
    .compiler = "clang",
    .emulator =
        "-cpu rv64,v=true,vext_spec=v1.0,Zfh=true,rvv_ta_all_1s=true,rvv_ma_all_1s=true,"
        "vlen={bits}",
    .preference = 20,
    .enable = LW_ENABLE,
    .present = "getauxval(AT_HWCAP) >> ('V' - 'A') & 1",
    .present_includes = "<sys/auxv.h>"};

#define LW_FEATURES "v"

#include "arithmetic.h"
#include "conditions.h"
#include "conversions.h"
#include "elementary.h"
#include "moves.h"
#include "shuffles.h"

#ifdef LW_EXTRA_zvfh
#include "zvfh.h"
#endif
