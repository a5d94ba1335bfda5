#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

namespace bench {

// How far an output may lie from that of the plain kernel without contraction: in units for
// integers, and as a share of the array's largest magnitude for floating point.
struct Tolerance {
  double ours = 0;
  double peers = 0;
};

struct Array {
  enum class Role { Input, Output, Updated };

  std::byte* data;
  std::size_t count;
  std::size_t element_bytes;
  Role role;
  Tolerance tolerance;
  double (*element)(const std::byte* data, std::size_t index);
  bool is_float;

  std::size_t bytes() const { return count * element_bytes; }
};

// One kernel at one size, as one contender runs it. All contenders share the arrays, so that they
// meet the same physical pages; each must ask for the same ones in the same order.
class Problem {
 public:
  Problem(std::string contender, int threads, std::vector<int> sizes, std::byte* arena);

  // A part of "1024x8x1024". The last one stands for any that were left out.
  int size(std::size_t index) const;
  const std::string& contender() const { return contender_; }
  int threads() const { return threads_; }
  const std::vector<Array>& arrays() const { return arrays_; }

  // Filled evenly from [low, high]; the caller may write other contents.
  template <typename T>
  T* input(std::size_t count, double low, double high) {
    return filled(add<T>(count, Array::Role::Input, {}), count, low, high);
  }
  // Starts as rubbish, and is compared after one call.
  template <typename T>
  T* output(std::size_t count, Tolerance tolerance = {}) {
    return filled(add<T>(count, Array::Role::Output, tolerance), count, 101, 127);
  }
  // Both read and written.
  template <typename T>
  T* updated(std::size_t count, double low, double high, Tolerance tolerance = {}) {
    return filled(add<T>(count, Array::Role::Updated, tolerance), count, low, high);
  }
  // This contender's own: not shared, compared or counted in the roofline.
  template <typename T>
  T* scratch(std::size_t count, double low = 0, double high = 0) {
    return filled(static_cast<T*>(allocate_private(count * sizeof(T))), count, low, high);
  }

  // The call to time.
  std::function<void()> run;
  // If set, runs untimed before each timed call, to restore what the last one used up.
  std::function<void()> restore;
  // If set, says whether the first call was right, in place of a comparison with the plain kernel.
  std::function<bool()> check;
  // Arithmetic operations in a call. A contender that gives another count has its time scaled.
  double operations = 0;
  // The peak rate of those operations over that of float: 0.5 for double.
  double peak_factor = 1;
  // What a library says of its version and the code that it chose.
  std::string description;

 private:
  template <typename T>
  T* add(std::size_t count, Array::Role role, Tolerance tolerance) {
    const auto element = [](const std::byte* data, std::size_t index) {
      return static_cast<double>(reinterpret_cast<const T*>(data)[index]);
    };
    arrays_.push_back({allocate_shared(count * sizeof(T)), count, sizeof(T), role, tolerance,
                       element, !std::is_integral_v<T>});
    return reinterpret_cast<T*>(arrays_.back().data);
  }

  template <typename T>
  T* filled(T* data, std::size_t count, double low, double high) {
    const double span = high - low + std::is_integral_v<T>;
    for (std::size_t i = 0; i < count; ++i) {
      const double offset = span * uniform();
      data[i] = static_cast<T>(low + (std::is_integral_v<T> ? std::int64_t(offset) : offset));
    }
    return data;
  }

  // In [0, 1).
  double uniform() {
    std::uint64_t hash = ++draws_ * 0x9e3779b97f4a7c15;
    hash = (hash ^ (hash >> 32)) * 0xbf58476d1ce4e5b9;
    return static_cast<double>(static_cast<std::int64_t>(hash >> 11)) * 0x1p-53;
  }

  std::byte* allocate_shared(std::size_t bytes);
  static void* allocate_private(std::size_t bytes);

  std::string contender_;
  int threads_;
  std::vector<int> sizes_;
  std::byte* free_;
  std::vector<Array> arrays_;
  std::uint64_t draws_ = 0;
};

// Each file in bench/kernels defines this. It throws std::invalid_argument for sizes that it
// cannot take.
void define(Problem& problem);

// The two roofs of the roofline, as calls to time: "peak" does `kPeakOperations` on registers;
// "traffic" and "traffic-streaming" read or write each array once. Empty for any other name, and
// in all programs but the reference.
std::function<void()> roof(const std::string& name, const Problem& problem);
constexpr double kPeakOperations = 1e8;

}  // namespace bench
