// Times the entries of a scheduled file. The text that follows this calls it from main().
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>
#include <vector>

namespace lw_timer {

inline void require(cudaError_t error, const char* what) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "error: %s: %s\n", what, cudaGetErrorString(error));
  std::exit(1);
}

/// A scalar has only its `value`. An array repeats `pattern`, and its pointer is `value` bytes in.
struct Argument {
  long long value;
  bool is_array = false;
  size_t bytes = 0;
  const char* pattern = nullptr;
  size_t pattern_bytes = 0;
};

template <class T>
struct Unpacked {
  static T get(void* at) { return *static_cast<T*>(at); }
};
template <class T>
struct Unpacked<T*> {
  static T* get(void* at) { return static_cast<T*>(at); }
};
template <class T>
struct Unpacked<T&> {
  static T& get(void* at) { return *static_cast<T*>(at); }
};

template <class Result, class... Parameters, size_t... kNumbers>
Result call_with(Result (*function)(Parameters...), void* const* slots,
                 std::index_sequence<kNumbers...>) {
  return function(Unpacked<Parameters>::get(slots[kNumbers])...);
}

template <class Result, class... Parameters>
Result call(Result (*function)(Parameters...), const std::vector<void*>& slots) {
  return call_with(function, slots.data(), std::index_sequence_for<Parameters...>());
}

/// The best of up to five calls, within about two seconds.
template <class Work>
double seconds_on_host(const Work& work) {
  double best = 1e30, total = 0;
  for (int round = 0; round < 5 && total < 2; ++round) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const double seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    best = seconds < best ? seconds : best;
    total += seconds;
  }
  return best;
}

/// The best of several batches of at least 10 ms. The first ones warm the device up.
template <class Work>
double seconds_on_device(const Work& work) {
  cudaEvent_t start, end;
  require(cudaEventCreate(&start), "an event");
  require(cudaEventCreate(&end), "an event");
  double best = 1e30, total = 0;
  for (int calls = 1, batches = 0; batches < 2 || total < 0.5; ++batches) {
    require(cudaEventRecord(start), "an event");
    for (int c = 0; c < calls; ++c) require(work(), "the device entry");
    require(cudaEventRecord(end), "an event");
    require(cudaEventSynchronize(end), "a kernel");
    float milliseconds = 0;
    require(cudaEventElapsedTime(&milliseconds, start, end), "an event");
    if (milliseconds * 1e-3 / calls < best) best = milliseconds * 1e-3 / calls;
    total += milliseconds * 1e-3;
    if (milliseconds >= 10) continue;
    if (calls >= 1 << 16) break;
    calls *= 2;
  }
  return best;
}

/// Without a GPU in sight, the host entry runs the original code.
template <class Host, class Device>
void measure(const char* name, bool is_original, std::vector<Argument> arguments, bool returns,
             Host host_entry, Device device_entry, bool (*used_gpu)()) {
  std::vector<std::vector<char>> arrays(arguments.size());
  std::vector<void*> on_host, on_device, allocations;
  if (returns) arguments.push_back({0, true, sizeof(long long), "", 1}), arrays.emplace_back();
  for (size_t a = 0; a < arguments.size(); ++a) {
    Argument& argument = arguments[a];
    on_host.push_back(&argument.value);
    on_device.push_back(&argument.value);
    if (!argument.is_array) continue;
    arrays[a].resize(argument.bytes + 1);
    for (size_t at = 0; at < argument.bytes; ++at)
      arrays[a][at] = argument.pattern[at % argument.pattern_bytes];
    on_host[a] = arrays[a].data() + argument.value;
    if (is_original) continue;
    void* memory = nullptr;
    require(cudaMalloc(&memory, argument.bytes + 1), "an array on the GPU");
    require(cudaMemcpy(memory, arrays[a].data(), argument.bytes, cudaMemcpyHostToDevice), "a copy");
    allocations.push_back(memory);
    on_device[a] = static_cast<char*>(memory) + argument.value;
  }
  on_device.push_back(nullptr);  // The stream.
  if (!is_original)
    std::printf("%s: device entry %.6e s\n", name,
                seconds_on_device([&] { return call(device_entry, on_device); }));
  for (void* memory : allocations) require(cudaFree(memory), "freeing an array");
  const double seconds = seconds_on_host([&] { call(host_entry, on_host); });
  if (used_gpu() == is_original) require(cudaErrorUnknown, "the host entry took the other path");
  std::printf("%s: %s %.6e s\n", name, is_original ? "original" : "host entry", seconds);
}

}  // namespace lw_timer
