// Times contenders on a GPU in turns, so that its clock and temperature treat them alike.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

namespace harness {

inline void require(cudaError_t error, const char* what) {
  if (error == cudaSuccess) return;
  std::printf("FAILED: %s: %s\n", what, cudaGetErrorString(error));
  std::exit(1);
}

/// Becomes whatever pointer an entry takes, however that spells its halves.
struct Pointer {
  void* address;
  template <class T>
  operator T*() const {
    return static_cast<T*>(address);
  }
};

/// An array on the host, and its copy on the device.
template <class T>
struct Array {
  /// Its elements are spread evenly from `low` to `high`.
  Array(size_t count, double low, double high) : host(count) {
    uint64_t state = count + uint64_t(1000 * (high - low));
    for (T& element : host) {
      state = state * 6364136223846793005ULL + 1442695040888963407ULL;
      element = T(float(low + (high - low) * double(state >> 40) / (1 << 24)));
    }
    require(cudaMalloc(&device.address, bytes()), "an allocation");
    require(cudaMemcpy(device.address, host.data(), bytes(), cudaMemcpyHostToDevice), "a copy");
  }
  Array(const Array&) = delete;
  ~Array() { cudaFree(device.address); }

  size_t bytes() const { return host.size() * sizeof(T); }
  std::vector<T> fetch() const {
    std::vector<T> copy(host.size());
    require(cudaMemcpy(copy.data(), device.address, bytes(), cudaMemcpyDeviceToHost), "a kernel");
    return copy;
  }

  std::vector<T> host;
  Pointer device{};
};

inline void require_close(const std::string& what, size_t element, double got, double wanted, double bound) {
  if (std::fabs(got - wanted) <= bound) return;
  std::printf("FAILED: %s: element %zu is %.9g, and should be %.9g\n", what.c_str(), element, got, wanted);
  std::exit(1);
}

using Work = std::function<cudaError_t()>;

inline double seconds_per_call(const Work& work, int calls) {
  cudaEvent_t start, end;
  require(cudaEventCreate(&start), "an event");
  require(cudaEventCreate(&end), "an event");
  // The first call keeps the device busy while the others are queued.
  require(work(), "a launch");
  require(cudaEventRecord(start), "an event");
  for (int call = 0; call < calls; ++call) require(work(), "a launch");
  require(cudaEventRecord(end), "an event");
  require(cudaEventSynchronize(end), "a kernel");
  float milliseconds = 0;
  require(cudaEventElapsedTime(&milliseconds, start, end), "an event");
  cudaEventDestroy(start);
  cudaEventDestroy(end);
  return 1e-3 * milliseconds / calls;
}

/// For each, the median seconds per call of batches of about 20 ms. A small run takes one call.
inline std::vector<double> race(const std::vector<Work>& contenders, bool is_small) {
  const size_t rounds = is_small ? 1 : 21;
  std::vector<std::vector<double>> times(contenders.size());
  std::vector<int> calls;
  for (const Work& work : contenders)
    calls.push_back(is_small ? 1 : int(std::clamp(0.02 / seconds_per_call(work, 3), 1.0, 1000.0)));
  for (size_t round = 0; round < rounds; ++round) {
    for (size_t turn = 0; turn < contenders.size(); ++turn) {
      const size_t c = (round + turn) % contenders.size();
      times[c].push_back(seconds_per_call(contenders[c], calls[c]));
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& each : times) {
    std::sort(each.begin(), each.end());
    medians.push_back(each[rounds / 2]);
  }
  return medians;
}

}  // namespace harness
