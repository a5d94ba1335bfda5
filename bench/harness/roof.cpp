// The ceilings of the roofline, measured beside the contenders.
#include <omp.h>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include <algorithm>

#include "problem.h"

namespace bench {
namespace {

#if defined(__AVX512F__)
constexpr std::size_t kVectorBytes = 64;
#elif defined(__AVX__)
constexpr std::size_t kVectorBytes = 32;
#else
constexpr std::size_t kVectorBytes = 16;
#endif
using Vector [[gnu::vector_size(kVectorBytes), gnu::may_alias]] = float;

// Keeps a value from being predicted, merged with another or dropped.
void hide(Vector& value) {
#if defined(__x86_64__)
  asm volatile("" : "+x"(value));
#else
  asm volatile("" : "+w"(value));
#endif
}

void store_past_caches(Vector* to, Vector value) {
#if defined(__AVX512F__)
  _mm512_stream_ps(reinterpret_cast<float*>(to), value);
#elif defined(__AVX__)
  _mm256_stream_ps(reinterpret_cast<float*>(to), value);
#else
  *to = value;
#endif
}

void multiply_and_add() {
  constexpr int kChains = 12;  // Enough to hide a latency of 5 on two pipes.
  constexpr double kOperationsAStep = 2.0 * kChains * kVectorBytes / sizeof(float);
  const auto steps = static_cast<long>(kPeakOperations / kOperationsAStep / omp_get_num_threads());
  Vector factor = {};
  hide(factor);
  Vector sums[kChains] = {};
  for (long step = 0; step < steps; ++step) {
#pragma GCC unroll kChains
    for (Vector& sum : sums) {
      sum += factor * sum;
      hide(sum);
    }
  }
}

void touch(Array::Role role, Vector* first, Vector* end, bool streams) {
#pragma GCC unroll 4
  for (Vector* at = first; at < end; ++at) {
    Vector value = role == Array::Role::Output ? Vector{} : *at;
    hide(value);
    if (role == Array::Role::Output && streams) {
      store_past_caches(at, value);
    } else if (role != Array::Role::Input) {
      *at = value;
    }
  }
}

// Goes through all arrays side by side, so that reads and writes overlap as a kernel's do.
void touch_all(const std::vector<Array>& arrays, bool streams) {
  constexpr std::size_t kPieceBytes = 1024;
  std::size_t pieces = 1;
  for (const Array& array : arrays) pieces = std::max(pieces, array.bytes() / kPieceBytes);
  std::vector<std::size_t> steps;
  for (const Array& array : arrays) steps.push_back(array.bytes() / kVectorBytes / pieces + 1);
#pragma omp parallel for schedule(static)
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      const std::size_t count = arrays[i].bytes() / kVectorBytes;
      auto* data = reinterpret_cast<Vector*>(arrays[i].data);
      touch(arrays[i].role, data + std::min(count, piece * steps[i]),
            data + std::min(count, (piece + 1) * steps[i]), streams);
    }
  }
}

}  // namespace

std::function<void()> roof(const std::string& name, const Problem& problem) {
  if (name == "peak") {
    return [] {
#pragma omp parallel
      multiply_and_add();
    };
  }
  if (name != "traffic" && name != "traffic-streaming") return {};
  return [&problem, streams = name != "traffic"] { touch_all(problem.arrays(), streams); };
}

}  // namespace bench
