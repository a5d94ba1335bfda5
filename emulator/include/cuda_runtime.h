// Stands in for CUDA's header. As with nvcc, every source has it included first.
#pragma once

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <cstring>

#include "lw_emulator/api.h"
#include "lw_emulator/intrinsics.h"

#define __CUDACC__ 1
#define LW_EMULATED_CUDA 1
// The translation deals with __global__, __device__, __shared__ and __launch_bounds__.
#define __host__
#define __constant__
#define __grid_constant__
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
#ifndef __clang__
#define __builtin_assume(condition) ((void)0)
#endif

// The compiler reports no access that it leaves to the C library or expands into a block move.
inline void* lw_memcpy(void* to, const void* from, size_t bytes) {
  if (__builtin_constant_p(bytes) && (bytes == 2 || bytes == 4 || bytes == 8))
    return __builtin_memcpy(to, from, bytes);
  return lw::emulator::copy_bytes(to, from, bytes);
}
inline void* lw_memset(void* to, int value, size_t bytes) {
  return lw::emulator::set_bytes(to, value, bytes);
}
namespace std {
using ::lw_memcpy;
using ::lw_memset;
}  // namespace std
#define memcpy lw_memcpy
#define memset lw_memset

namespace lw::emulator {

template <class Caller>
struct Invocation {
  LaunchRequest request;
  Caller call;
};

/// `kernel<<<a, b>>>(c)` is translated to `kernel << Configuration(a, b)(c)`.
struct Configuration {
  Configuration(dim3 grid, dim3 block, size_t shared_bytes = 0, cudaStream_t = nullptr)
      : request{{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes} {}

  template <class... Arguments>
  auto operator()(Arguments... arguments) const {
    const auto call = [=](auto kernel) { kernel(arguments...); };
    return Invocation<decltype(call)>{request, call};
  }

  LaunchRequest request;
};

template <class... Parameters, class Caller>
__attribute__((always_inline)) inline void operator<<(void (*kernel)(Parameters...),
                                                      const Invocation<Caller>& invocation) {
  struct Closure {
    void (*kernel)(Parameters...);
    Caller call;
  };
  const Closure closure{kernel, invocation.call};
  LaunchRequest request = invocation.request;
  request.kernel = (const void*)kernel;
  request.run = [](const void* at) { ((const Closure*)at)->call(((const Closure*)at)->kernel); };
  request.closure = &closure;
  request.closure_bytes = sizeof closure;
  launch(request);
}

}  // namespace lw::emulator
