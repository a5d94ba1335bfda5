// Prints the cycles that the example's simulator counts for short runs of commands.
#include <stdio.h>

#include "systolic.h"

static void finish(const char* name) {
  systolic_release();
  printf("%s %lld\n", name, (long long)systolic_take_counters().cycles);
}

int main(void) {
  // The strides are left as the simulator sets them, which is less than a row.
  int8_t bytes[256] = {0};
  int32_t sums[2][256] = {{0}};

  systolic_acquire();
  for (int i = 0; i < 10; ++i) systolic_load(0, 16 * i, bytes, 16, 16);
  finish("loads");

  systolic_acquire();
  for (int i = 0; i < 10; ++i) systolic_multiply(0, 0, 16, 1, 16, 16);
  finish("thin_products");

  systolic_acquire();
  systolic_load(0, 0, bytes, 16, 16);
  systolic_multiply(0, 32, 48, 16, 16, 16);
  finish("independent");

  systolic_acquire();
  systolic_load(0, 0, bytes, 16, 16);
  systolic_multiply(0, 0, 48, 16, 16, 16);
  systolic_store(sums[0], 0, 16, 16);
  finish("dependent");

  systolic_acquire();
  systolic_multiply(0, 0, 48, 16, 16, 16);
  systolic_load(0, 48, bytes, 16, 16);
  finish("overwrite");

  systolic_acquire();
  systolic_load(0, 0, bytes, 16, 16);
  systolic_configure(kSystolicStride0, 16);
  systolic_load(0, 16, bytes, 16, 16);
  finish("configured");

  for (int other = 0; other < 2; ++other) {
    systolic_acquire();
    systolic_store(sums[0], 0, 16, 16);
    systolic_load_sums(16, sums[other], 16, 16);
    finish(other ? "other_memory" : "same_memory");
  }
}
