// NVIDIA GPUs of compute capability 9.0, such as the H100.
#pragma once

#include <loopwright/hardware.h>

#include "../cuda/memories.h"
#include "../cuda/shuffles.h"

constexpr lw::target sm90{.includes = "<cuda_runtime.h>",
                          .flags = "-gencode=arch=compute_90a,code=sm_90a"};

constexpr lw::gpu multiprocessor{
    .capability = 90, .block_shared_bytes = 227 * 1024, .shared_bytes = 228 * 1024};
