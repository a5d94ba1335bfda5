// Each command takes effect at once, and is then given the times at which the device would start
// and finish it. docs/accelerator.md states the model.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "systolic.h"

enum {
  kIssueCycles = 4,
  kQueueDepth = 64,
  kBytesPerCycle = 16,
  kMemoryLatency = 100,
  kArrayLatency = 2 * kSystolicSide,
  kConfigureCycles = 20,
};

typedef int64_t cycle;

// The bytes of main memory that a command touches.
struct area {
  intptr_t first;
  intptr_t stride;
  int rows;
  int bytes;
};

// Runs its commands in order. Each keeps its slot until it is done.
struct queue {
  cycle free;
  cycle done[kQueueDepth];
  struct area areas[kQueueDepth];
  int next;
};

// When a row was last written and read.
struct history {
  cycle written;
  cycle read;
};

static struct {
  char is_taken;
  ptrdiff_t registers[kSystolicRegisters];
  int8_t scratchpad[kSystolicScratchpadRows][kSystolicSide];
  int32_t sums[kSystolicAccumulatorRows][kSystolicSide];

  cycle host;
  cycle counted;
  struct queue loads, array, stores;
  struct history scratchpad_rows[kSystolicScratchpadRows];
  struct history sum_rows[kSystolicAccumulatorRows];
  // The array adds to a row in order, so it waits only for these: the row's loads and stores.
  cycle sums_moved[kSystolicAccumulatorRows];
  struct systolic_counters counters;
} device;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables): there is one device

static cycle later(cycle a, cycle b) { return a < b ? b : a; }

static void check(int address, int rows, int columns, int capacity) {
  if (device.is_taken && rows >= 1 && rows <= kSystolicSide && columns >= 1 &&
      columns <= kSystolicSide && address >= 0 && address <= capacity - rows)
    return;
  fprintf(stderr, "systolic: fault on %d x %d elements at row %d\n", rows, columns, address);
  abort();
}

// Gives the earliest cycle at which the queue could start one more command.
static cycle issue(const struct queue* queue) {
  device.host = later(device.host + kIssueCycles, queue->done[queue->next]);
  return later(device.host, queue->free);
}

// Gives the cycle at which the command is done.
static cycle occupy(struct queue* queue, cycle start, cycle busy, cycle latency, struct area area) {
  queue->free = start + busy;
  queue->done[queue->next] = queue->free + latency;
  queue->areas[queue->next] = area;
  queue->next = (queue->next + 1) % kQueueDepth;
  return queue->free + latency;
}

static cycle drained(const struct queue* queue) {
  cycle last = 0;
  for (int slot = 0; slot < kQueueDepth; ++slot) last = later(last, queue->done[slot]);
  return last;
}

static int overlap(struct area a, struct area b) {
  const intptr_t reach = labs(a.stride) * a.rows + labs(b.stride) * b.rows + a.bytes + b.bytes;
  if (labs(a.first - b.first) > reach) return 0;
  for (int i = 0; i < a.rows; ++i) {
    for (int j = 0; j < b.rows; ++j) {
      const intptr_t distance = a.first + i * a.stride - (b.first + j * b.stride);
      if (distance < b.bytes && -distance < a.bytes) return 1;
    }
  }
  return 0;
}

// Times a transfer that may start at `ready`, after those in the other direction that it overlaps.
static cycle transfer(struct queue* queue, cycle ready, struct area area) {
  const struct queue* other = queue == &device.loads ? &device.stores : &device.loads;
  cycle start = later(issue(queue), ready);
  for (int slot = 0; slot < kQueueDepth; ++slot) {
    if (other->done[slot] > start && overlap(area, other->areas[slot])) start = other->done[slot];
  }
  const int beats = (area.bytes + kBytesPerCycle - 1) / kBytesPerCycle;
  return occupy(queue, start, (cycle)area.rows * beats, kMemoryLatency, area);
}

static struct area area_of(const void* first, enum systolic_register stride, int rows, int columns,
                           int size) {
  const struct area area = {(intptr_t)first, device.registers[stride] * size, rows, columns * size};
  return area;
}

static cycle readable(const struct history* row, int rows) {
  cycle ready = 0;
  for (int i = 0; i < rows; ++i) ready = later(ready, row[i].written);
  return ready;
}

static cycle writable(const struct history* row, int rows) {
  cycle ready = readable(row, rows);
  for (int i = 0; i < rows; ++i) ready = later(ready, row[i].read);
  return ready;
}

static void mark_read(struct history* row, int rows, cycle when) {
  for (int i = 0; i < rows; ++i) row[i].read = later(row[i].read, when);
}

static void mark_written(struct history* row, int rows, cycle when) {
  for (int i = 0; i < rows; ++i) row[i].written = when;
}

// Times a pass through the array that may start at `ready` and updates these rows of sums.
static void pass(cycle ready, int sums, int rows, int busy) {
  const struct area nothing = {0, 0, 0, 0};
  cycle start = later(issue(&device.array), ready);
  for (int i = 0; i < rows; ++i) start = later(start, device.sums_moved[sums + i]);
  mark_written(&device.sum_rows[sums], rows,
               occupy(&device.array, start, busy, kArrayLatency, nothing));
}

static void time_store(int from, struct area area) {
  transfer(&device.stores, readable(&device.sum_rows[from], area.rows), area);
  mark_read(&device.sum_rows[from], area.rows, device.stores.free);
  for (int i = 0; i < area.rows; ++i) device.sums_moved[from + i] = device.stores.free;
}

void systolic_acquire(void) {
  while (__atomic_test_and_set(&device.is_taken, __ATOMIC_ACQUIRE)) continue;
  // Code that relies on an earlier visit then goes wrong, as it could on a shared device.
  for (int which = 0; which < kSystolicRegisters; ++which) device.registers[which] = 3;
  memset(device.scratchpad, 0x5A, sizeof device.scratchpad);
  memset(device.sums, 0x5A, sizeof device.sums);
}

void systolic_release(void) {
  device.host = later(later(device.host, drained(&device.array)),
                      later(drained(&device.loads), drained(&device.stores)));
  __atomic_clear(&device.is_taken, __ATOMIC_RELEASE);
}

void systolic_configure(enum systolic_register which, ptrdiff_t value) {
  const struct area nothing = {0, 0, 0, 0};
  struct queue* queue = which < kSystolicStrideOut ? &device.loads : &device.stores;
  check(0, 1, 1, 1);
  device.registers[which] = value;
  occupy(queue, later(issue(queue), drained(queue)), kConfigureCycles, 0, nothing);
  ++device.counters.configurations;
}

void systolic_load(int channel, int to, const int8_t* from, int rows, int columns) {
  const enum systolic_register stride = channel == 0 ? kSystolicStride0 : kSystolicStride1;
  check(to, rows, columns, kSystolicScratchpadRows);
  for (int i = 0; i < rows; ++i)
    memcpy(device.scratchpad[to + i], from + i * device.registers[stride], (size_t)columns);
  struct history* target = &device.scratchpad_rows[to];
  const struct area area = area_of(from, stride, rows, columns, 1);
  mark_written(target, rows, transfer(&device.loads, writable(target, rows), area));
}

void systolic_load_sums(int to, const int32_t* from, int rows, int columns) {
  check(to, rows, columns, kSystolicAccumulatorRows);
  for (int i = 0; i < rows; ++i)
    memcpy(device.sums[to + i], from + i * device.registers[kSystolicStrideIn], 4U * columns);
  const struct area area = area_of(from, kSystolicStrideIn, rows, columns, 4);
  const cycle done = transfer(&device.loads, writable(&device.sum_rows[to], rows), area);
  mark_written(&device.sum_rows[to], rows, done);
  for (int i = 0; i < rows; ++i) device.sums_moved[to + i] = done;
}

void systolic_clear_sums(int to, int rows, int columns) {
  check(to, rows, columns, kSystolicAccumulatorRows);
  for (int i = 0; i < rows; ++i) memset(device.sums[to + i], 0, 4U * columns);
  pass(0, to, rows, rows);
}

void systolic_multiply(int sums, int left, int right, int rows, int columns, int depth) {
  check(sums, rows, columns, kSystolicAccumulatorRows);
  check(left, rows, depth, kSystolicScratchpadRows);
  check(right, depth, columns, kSystolicScratchpadRows);
  for (int i = 0; i < rows; ++i) {
    uint32_t* sum = (uint32_t*)device.sums[sums + i];
    for (int k = 0; k < depth; ++k) {
      const int8_t factor = device.scratchpad[left + i][k];
      const int8_t* weights = device.scratchpad[right + k];
      for (int j = 0; j < columns; ++j) sum[j] += (uint32_t)(factor * weights[j]);
    }
  }
  const cycle ready = later(readable(&device.scratchpad_rows[left], rows),
                            readable(&device.scratchpad_rows[right], depth));
  // The weights shift in, a row a cycle, while the last command's rows stream through.
  pass(ready, sums, rows, rows < depth ? depth : rows);
  mark_read(&device.scratchpad_rows[left], rows, device.array.free + kArrayLatency);
  mark_read(&device.scratchpad_rows[right], depth, device.array.free);
  device.counters.products += (int64_t)rows * columns * depth;
}

void systolic_store(int32_t* to, int from, int rows, int columns) {
  check(from, rows, columns, kSystolicAccumulatorRows);
  for (int i = 0; i < rows; ++i)
    memcpy(to + i * device.registers[kSystolicStrideOut], device.sums[from + i], 4U * columns);
  time_store(from, area_of(to, kSystolicStrideOut, rows, columns, 4));
}

void systolic_store_narrow(int8_t* to, int from, int rows, int columns) {
  check(from, rows, columns, kSystolicAccumulatorRows);
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) {
      const int32_t value = device.sums[from + i][j] >> (device.registers[kSystolicShift] & 31);
      to[i * device.registers[kSystolicStrideOut] + j] = (int8_t)(value < INT8_MIN   ? INT8_MIN
                                                                  : value > INT8_MAX ? INT8_MAX
                                                                                     : value);
    }
  }
  time_store(from, area_of(to, kSystolicStrideOut, rows, columns, 1));
}

int8_t* systolic_debug_bytes(int row) { return device.scratchpad[row]; }
int32_t* systolic_debug_sums(int row) { return device.sums[row]; }

struct systolic_counters systolic_take_counters(void) {
  struct systolic_counters counters = device.counters;
  counters.cycles = device.host - device.counted;
  device.counted = device.host;
  memset(&device.counters, 0, sizeof device.counters);
  return counters;
}
