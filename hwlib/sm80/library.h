// NVIDIA GPUs of compute capability 8.0, such as the A100.
#pragma once

#include <loopwright/hardware.h>

#include "../cuda/copies.h"
#include "../cuda/memories.h"
#include "../cuda/shuffles.h"
#include "cp_async.h"
#include "mma_sync.h"
#include "wmma.h"

constexpr lw::target sm80{.includes = "<cuda_runtime.h>", .flags = "-arch=sm_80"};

constexpr lw::gpu multiprocessor{
    .capability = 80, .block_shared_bytes = 163 * 1024, .shared_bytes = 164 * 1024};
