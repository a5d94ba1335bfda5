// Linked with a user's driver. It reports on standard error, which every launcher passes on, and
// driver.cpp reads the lines.
#define _GNU_SOURCE
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

enum { kMostRegions = 1024 };

static char has_run[kMostRegions];
static struct timespec start;

void lw_fast_path(int region) {
  char* flag = &has_run[region % kMostRegions];
  if (__atomic_load_n(flag, __ATOMIC_RELAXED)) return;
  __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
  dprintf(2, "\nloopwright: region %d ran\n", region);
}

__attribute__((constructor)) static void begin(void) {
  const struct rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  dprintf(2, "loopwright: started\n");
  clock_gettime(CLOCK_MONOTONIC, &start);
}

__attribute__((destructor)) static void end(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  dprintf(2, "\nloopwright: nanoseconds %lld\n",
          (now.tv_sec - start.tv_sec) * 1000000000LL + (now.tv_nsec - start.tv_nsec));
}
