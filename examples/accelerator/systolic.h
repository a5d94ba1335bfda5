// The driver of a 16 x 16 int8 systolic array. simulator.c stands in for the device.
// Addresses count rows, and strides count elements. `rows`, `columns` and `depth` are 1 to 16.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  kSystolicSide = 16,
  kSystolicScratchpadRows = 16384,  // of 16 int8: 256 KB
  kSystolicAccumulatorRows = 1024,  // of 16 int32: 64 KB
};

enum systolic_register {
  kSystolicStride0,  // for each of the scratchpad's two load channels
  kSystolicStride1,
  kSystolicStrideIn,   // for loads into the accumulator
  kSystolicStrideOut,  // for stores
  kSystolicShift,      // for systolic_store_narrow
  kSystolicRegisters,
};

// Waits until no other thread has the device. Its registers and memories then hold anything.
void systolic_acquire(void);
// Waits for all commands to finish, and lets other threads have the device.
void systolic_release(void);

// Commands return once they are queued.
void systolic_configure(enum systolic_register which, ptrdiff_t value);
void systolic_load(int channel, int to, const int8_t* from, int rows, int columns);
void systolic_load_sums(int to, const int32_t* from, int rows, int columns);
void systolic_clear_sums(int to, int rows, int columns);
void systolic_multiply(int sums, int left, int right, int rows, int columns, int depth);
void systolic_store(int32_t* to, int from, int rows, int columns);
// Shifts each sum right, and saturates it.
void systolic_store_narrow(int8_t* to, int from, int rows, int columns);

// The debug port: a row of either memory, for tests to read and write.
int8_t* systolic_debug_bytes(int row);
int32_t* systolic_debug_sums(int row);

struct systolic_counters {
  int64_t cycles;
  int64_t products;  // at most 256 in a cycle
  int64_t configurations;
};

// What has been counted since the last call.
struct systolic_counters systolic_take_counters(void);

#ifdef __cplusplus
}
#endif
