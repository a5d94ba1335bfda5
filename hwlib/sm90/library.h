// NVIDIA GPUs of compute capability 9.0, such as the H100.
#pragma once

#include <loopwright/hardware.h>

// TMA and wgmma reach memory through the "async proxy", which sees other writes only after this.
#define LW_FENCE "  asm volatile(\"fence.proxy.async.shared::cta;\" ::: \"memory\");\n"

#include "../cuda/copies.h"
#include "../cuda/memories.h"
#include "../cuda/shuffles.h"
#include "../sm80/cp_async.h"
#include "../sm80/mma_sync.h"
#include "../sm80/wmma.h"
#include "tma.h"
#include "wgmma.h"

constexpr lw::target sm90{.includes = "<cuda_runtime.h>",
                          .flags = "-gencode=arch=compute_90a,code=sm_90a"};

constexpr lw::gpu multiprocessor{
    .capability = 90, .block_shared_bytes = 227 * 1024, .shared_bytes = 228 * 1024};

constexpr lw::instruction fence_proxy_async{
    copied::signal,
    {.form = "lw_fence_proxy_async()",
     .helper = "static __device__ __forceinline__ void lw_fence_proxy_async() {\n" LW_FENCE
               "  __syncthreads();\n"
               "}",
     .team = lw::team::block,
     .synchronizes = true,
     .fences = true}};
