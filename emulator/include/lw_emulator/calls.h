// What the stand-in headers and the translated source ask of the emulator.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace lw::emulator {

struct LaunchRequest {
  unsigned grid[3];
  unsigned block[3];
  size_t shared_bytes;
  const void* kernel;
  void (*run)(const void* closure);  ///< One thread's work.
  const void* closure;               ///< Holds the arguments.
  size_t closure_bytes;
};

void launch(const LaunchRequest& request);
/// Reports a claim about the use of the device that is false of the calls since the last audit.
/// Returns whether those launched anything.
bool audit_use(bool is_claimed);
void require_launch_bounds(int threads, int blocks = 0, int cluster = 0);

void* dynamic_shared();
/// `number` tells the declarations of a file apart.
void* static_shared(int number, size_t bytes, size_t alignment);
size_t shared_address(const void* pointer);
void* shared_pointer(size_t address);

/// All must come from one `line`. Returns for how many threads `vote` is true.
int synchronize_block(int line, bool vote);
void synchronize_warp(unsigned mask);

enum class Shuffle : uint8_t { Index, Up, Down, Butterfly };
uint64_t shuffle(unsigned mask, uint64_t value, Shuffle kind, int operand, int width);
unsigned ballot(unsigned mask, bool vote);

/// Notes the access that the caller then makes.
void begin_atomic(void* pointer, size_t bytes);
void* copy_bytes(void* to, const void* from, size_t bytes);
void* set_bytes(void* to, int value, size_t bytes);

/// `text` is two characters for each operand ("=f", "+r", " l"), a bar, and the PTX. An output is
/// passed as its address, and an input as `uint64_t`.
void run_ptx(const char* text, ...);

/// The warp must agree on both, and they must be aligned as WMMA needs.
void begin_tile_access(const void* tile, size_t stride_bytes);
/// `c += a b`. Each lane has an equal run of each matrix, in row-major order.
void multiply_tiles(int m, int n, int k, const double* a, const double* b, double* c,
                    bool is_integer);

template <class T>
inline uint64_t bits_of(T value) {
  static_assert(sizeof value <= sizeof(uint64_t));
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T>
inline T value_of(uint64_t bits) {
  T value;
  __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof value);
  return value;
}

}  // namespace lw::emulator
