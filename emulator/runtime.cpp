// CUDA's runtime API. A misuse is reported rather than returned, since a caller that falls back to
// the host on any error would hide it.
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>

#include "emulator/device.h"
#include "emulator/include/cuda.h"
#include "emulator/include/lw_emulator/api.h"

struct CUevent_st {
  std::chrono::steady_clock::time_point time;
};

namespace lw::emulator {
namespace {

constexpr std::size_t kSharedBytesUnasked = 48 << 10;

cudaError_t& last_error() {
  thread_local cudaError_t error = cudaSuccess;
  return error;
}

cudaError_t failed(cudaError_t error) { return last_error() = error; }

/// Runs `work` if there is a device.
template <class Work>
cudaError_t on_device(const Work& work) {
  Device& gpu = device();
  if (!gpu.is_visible) return failed(cudaErrorNoDevice);
  const std::lock_guard guard(gpu.lock);
  work(gpu);
  return cudaSuccess;
}

void require_launchable(const LaunchRequest& request, Device& gpu, Site site) {
  const auto [x, y, z] = request.grid;
  if (x == 0 || y == 0 || z == 0 || x > INT32_MAX || y > 65535 || z > 65535)
    fault(formatted("a launch has a grid of %u by %u by %u blocks", x, y, z), site);
  const auto [width, height, depth] = request.block;
  const double threads = 1.0 * width * height * depth;
  if (threads == 0 || threads > 1024 || depth > 64)
    fault(formatted("a launch has blocks of %u by %u by %u threads", width, height, depth), site);
  const auto allowance = gpu.shared_allowances.find(request.kernel);
  const std::size_t most =
      allowance == gpu.shared_allowances.end() ? kSharedBytesUnasked : allowance->second;
  if (request.shared_bytes > most) {
    fault(formatted("a launch takes %zu bytes of shared memory, and its kernel is allowed %zu",
                    request.shared_bytes, most),
          site);
  }
}

void require_side(Device& gpu, const void* pointer, std::size_t bytes, bool is_device, Site site) {
  if (is_device) return gpu.memory.require(pointer, bytes, site);
  if (gpu.memory.spans(pointer)) fault("a copy takes global memory for the host's", site);
}

}  // namespace

Device::Device() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  is_visible = visible == nullptr || (*visible != '\0' && *visible != '-');
  if (const char* count = std::getenv("LOOPWRIGHT_GPU_ALLOCATIONS"))
    allocations_left = std::atol(count);
}

Device& device() {
  // Never destroyed, so that static destructors may still use it.
  static Device& only = *new Device;  // NOLINT(*-avoid-non-const-global-variables)
  return only;
}

void launch(const LaunchRequest& request) {
  const Site site = LW_CALLER;
  if (running != nullptr) fault("a launch from device code is not emulated", site);
  on_device([&](Device& gpu) {
    require_launchable(request, gpu, site);
    gpu.has_launched = true;
    gpu.block.run_grid(request);
  });
}

bool audit_use(bool is_claimed) {
  Device& gpu = device();
  const bool has_launched = std::exchange(gpu.has_launched, false);
  if (is_claimed && !gpu.is_visible)
    report("the function says that it used a GPU, and there is none", {});
  if (has_launched && !is_claimed && gpu.allocations_left < 0)
    report("the function launches a kernel, and says that it used no GPU", {});
  return has_launched && is_claimed;
}

extern "C" {

cudaError_t cudaGetLastError() { return std::exchange(last_error(), cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error(); }

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaSuccess: return "no error";
    case cudaErrorNoDevice: return "there is no device";
    case cudaErrorMemoryAllocation: return "out of memory";
    case cudaErrorInvalidValue: return "invalid argument";
    default: return "an error";
  }
}

cudaError_t cudaDeviceSynchronize() {
  return on_device([](Device&) {});
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = device().is_visible ? 1 : 0;
  return cudaDeviceSynchronize();
}

cudaError_t cudaGetDevice(int* number) {
  return on_device([&](Device&) { *number = 0; });
}

cudaError_t cudaSetDevice(int number) {
  return number == 0 ? cudaDeviceSynchronize() : failed(cudaErrorInvalidDevice);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
  return on_device([&](Device& gpu) {
    *properties = {"an emulated GPU", gpu.block.capability() / 10, gpu.block.capability() % 10, 2,
                   1 << 16,           gpu.block.shared_capacity()};
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int number) {
  cudaDeviceProp all;
  if (const cudaError_t error = cudaGetDeviceProperties(&all, number)) return error;
  *value = attribute == cudaDevAttrComputeCapabilityMajor   ? all.major
           : attribute == cudaDevAttrComputeCapabilityMinor ? all.minor
           : attribute == cudaDevAttrMultiProcessorCount
               ? all.multiProcessorCount
               : static_cast<int>(all.sharedMemPerBlockOptin);
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  return on_device([&, site = LW_CALLER](Device& gpu) {
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return;
    if (static_cast<std::size_t>(value) > gpu.block.shared_capacity()) {
      fault(formatted("a kernel asks for %d bytes of shared memory, and may have %zu", value,
                      gpu.block.shared_capacity()),
            site);
    }
    gpu.shared_allowances[kernel] = static_cast<std::size_t>(value);
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void*) {
  return on_device(
      [&](Device& gpu) { *attributes = {1024, gpu.block.capability(), gpu.block.capability()}; });
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned,
                                             unsigned long long,
                                             cudaDriverEntryPointQueryResult* result) {
  return on_device([&, site = LW_CALLER](Device&) {
    if (std::string_view(name) != "cuTensorMapEncodeTiled")
      fault(formatted("the driver's %s is not emulated", name), site);
    *function = reinterpret_cast<void*>(cuTensorMapEncodeTiled);
    if (result != nullptr) *result = cudaDriverEntryPointSuccess;
  });
}

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  const cudaError_t error = on_device([&](Device& gpu) {
    *pointer = bytes == 0 || gpu.allocations_left == 0 ? nullptr : gpu.memory.allocate(bytes);
    if (*pointer != nullptr && gpu.allocations_left > 0) --gpu.allocations_left;
  });
  return error == cudaSuccess && bytes != 0 && *pointer == nullptr
             ? failed(cudaErrorMemoryAllocation)
             : error;
}

cudaError_t cudaFree(void* pointer) {
  return on_device([&, site = LW_CALLER](Device& gpu) {
    if (pointer == nullptr) return;
    gpu.memory.release(pointer, site);
    if (gpu.allocations_left >= 0) ++gpu.allocations_left;
  });
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return on_device([&, site = LW_CALLER](Device& gpu) {
    if (bytes == 0) return;
    gpu.memory.require(to, bytes, site);
    std::memset(to, value, bytes);
  });
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return on_device([&, site = LW_CALLER](Device& gpu) {
    if (width == 0 || height == 0) return;
    if (width > to_pitch || width > from_pitch)
      fault("a copy's rows are wider than their pitch", site);
    const bool is_inferred = kind == cudaMemcpyDefault;
    require_side(gpu, to, (height - 1) * to_pitch + width,
                 is_inferred ? gpu.memory.spans(to) : (kind & cudaMemcpyHostToDevice) != 0, site);
    require_side(gpu, from, (height - 1) * from_pitch + width,
                 is_inferred ? gpu.memory.spans(from) : (kind & cudaMemcpyDeviceToHost) != 0, site);
    for (std::size_t row = 0; row < height; ++row) {
      std::memmove(static_cast<char*>(to) + row * to_pitch,
                   static_cast<const char*>(from) + row * from_pitch, width);
    }
  });
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return on_device([&](Device&) { *stream = cudaStreamPerThread; });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return on_device([&](Device&) { *event = new CUevent_st; });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return on_device([&](Device&) { delete event; });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t) {
  return on_device([&](Device&) { event->time = std::chrono::steady_clock::now(); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return on_device([&](Device&) {
    *milliseconds = std::chrono::duration<float, std::milli>(end->time - start->time).count();
  });
}

}  // extern "C"
}  // namespace lw::emulator
