// The main program around a kernel under test: worker MODE.
// It knows nothing of the kernel, and judges nothing. calls.cpp is at the other end.
//
// MODE is "start" or "end", for the side of each region that touches an inaccessible page, or
// "time". Standard input and output are 64-bit words and raw bytes:
//   first reply: the greeting, the machine's vector bits or 0
//   request: kernel, regions, arguments, {bytes, writable, contents}..., {region or -1, value}...
//   reply:   the regions' addresses, sent before the call so that a fault can be placed; then
//            fast path, result, a damaged address or 0, picoseconds, threads, writable contents...
#define _GNU_SOURCE
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#ifdef LW_SANITIZED
void __asan_poison_memory_region(const volatile void* start, size_t bytes);
void __asan_unpoison_memory_region(const volatile void* start, size_t bytes);
#else
#define __asan_poison_memory_region(start, bytes) ((void)0)
#define __asan_unpoison_memory_region(start, bytes) ((void)0)
#endif

// Returns whether the fast path ran. The last argument receives the kernel's result.
int lw_call_kernel(int kernel, void** arguments);
long lw_vector_bits(void);

enum { kGuardBytes = 1 << 22, kCanary = 0xA5, kCacheLine = 64 };
typedef enum { kAtStart, kAtEnd, kTimed } Mode;

// Guard, slack, data, slack, guard. Sanitizers do not see masked accesses, but the guards fault
// on them and the canaries in the slack show their stores.
typedef struct {
  unsigned char* pages;
  size_t page_bytes;
  unsigned char* data;
  size_t bytes;
  int writable;
} Region;

static void require(int condition, const char* what) {
  if (condition) return;
  perror(what);
  _exit(125);
}

static int64_t get(FILE* file) {
  int64_t word = 0;
  require(fread(&word, sizeof word, 1, file) == 1, "worker: read");
  return word;
}

static void put(FILE* file, int64_t word) { fwrite(&word, sizeof word, 1, file); }

static Region read_region(FILE* requests, Mode mode, size_t number) {
  Region region;
  region.bytes = (size_t)get(requests);
  region.writable = (int)get(requests);
  // Timed arrays are staggered, lest they all compete for the same cache sets.
  const size_t stagger = mode == kTimed ? number * 5 * kCacheLine : 0;
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  region.page_bytes = (stagger + region.bytes + page - 1) / page * page;
  unsigned char* mapping = mmap(NULL, region.page_bytes + 2 * kGuardBytes, PROT_NONE,
                                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(mapping != MAP_FAILED, "worker: mmap");
  region.pages = mapping + kGuardBytes;
  // qemu-user refuses an empty range.
  require(region.page_bytes == 0 ||
              mprotect(region.pages, region.page_bytes, PROT_READ | PROT_WRITE) == 0,
          "worker: mprotect");
  region.data = region.pages + (mode == kAtEnd ? region.page_bytes - region.bytes : stagger);
  memset(region.pages, kCanary, region.page_bytes);
  require(fread(region.data, 1, region.bytes, requests) == region.bytes, "worker: read");
  if (!region.writable) mprotect(region.pages, region.page_bytes, PROT_READ);
  __asan_poison_memory_region(region.pages, region.page_bytes);
  __asan_unpoison_memory_region(region.data, region.bytes);
  return region;
}

static const unsigned char* damaged_canary(const Region* region) {
  for (const unsigned char* p = region->pages; p < region->data; ++p) {
    if (*p != kCanary) return p;
  }
  const unsigned char* end = region->pages + region->page_bytes;
  for (const unsigned char* p = region->data + region->bytes; p < end; ++p) {
    if (*p != kCanary) return p;
  }
  return NULL;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// Noise only ever adds time, so the fastest batch is the best estimate. Each batch starts from
// the same data, which would otherwise drift towards infinities or subnormals.
static double seconds_per_call(int kernel, void** arguments, const Region* regions, size_t count) {
  const double shortest_batch = 1e-4, duration = 0.2;
  unsigned char** saved = calloc(count + 1, sizeof *saved);
  require(saved != NULL, "worker: calloc");
  for (size_t r = 0; r < count; ++r) {
    if (!regions[r].writable) continue;
    saved[r] = malloc(regions[r].bytes + 1);
    require(saved[r] != NULL, "worker: malloc");
    memcpy(saved[r], regions[r].data, regions[r].bytes);
  }
  double best = 1e30;
  const double begin = now();
  for (long calls = 1; now() - begin < duration;) {
    for (size_t r = 0; r < count; ++r) {
      if (saved[r]) memcpy(regions[r].data, saved[r], regions[r].bytes);
    }
    const double start = now();
    for (long call = 0; call < calls; ++call) lw_call_kernel(kernel, arguments);
    const double elapsed = now() - start;
    if (elapsed / (double)calls < best) best = elapsed / (double)calls;
    if (elapsed < shortest_batch) calls *= 2;
  }
  for (size_t r = 0; r < count; ++r) free(saved[r]);
  free(saved);
  return best;
}

// OpenMP keeps its threads alive between regions, so this counts those that have run.
static int thread_count(void) {
  int threads = 1;
  FILE* status = fopen("/proc/self/status", "r");
  if (!status) return threads;
  char line[256];
  while (fgets(line, sizeof line, status)) sscanf(line, "Threads: %d", &threads);
  fclose(status);
  return threads;
}

static void serve(int kernel, Mode mode, FILE* requests, FILE* replies) {
  const size_t region_count = (size_t)get(requests), argument_count = (size_t)get(requests);
  Region regions[region_count + 1];
  int64_t scalars[argument_count + 1];
  void* arguments[argument_count + 1];
  for (size_t r = 0; r < region_count; ++r) {
    regions[r] = read_region(requests, mode, r);
    put(replies, (int64_t)(intptr_t)regions[r].data);
  }
  for (size_t a = 0; a < argument_count; ++a) {
    const int64_t region = get(requests);
    scalars[a] = get(requests);
    arguments[a] = region < 0 ? (void*)&scalars[a] : regions[region].data + scalars[a];
  }
  scalars[argument_count] = 0;
  arguments[argument_count] = &scalars[argument_count];
  fflush(replies);

  const double start = now();
  put(replies, lw_call_kernel(kernel, arguments));
  double seconds = now() - start;
  put(replies, scalars[argument_count]);
  // A slow call gains nothing from a warm-up.
  if (mode == kTimed && seconds < 0.5) {
    seconds = seconds_per_call(kernel, arguments, regions, region_count);
  }

  const unsigned char* damage = NULL;
  for (size_t r = 0; r < region_count; ++r) {
    __asan_unpoison_memory_region(regions[r].pages, regions[r].page_bytes);
    if (!damage && regions[r].writable) damage = damaged_canary(&regions[r]);
  }
  put(replies, (int64_t)(intptr_t)damage);
  put(replies, (int64_t)(seconds * 1e12));
  put(replies, mode == kTimed ? thread_count() : 0);
  for (size_t r = 0; r < region_count; ++r) {
    if (regions[r].writable) fwrite(regions[r].data, 1, regions[r].bytes, replies);
    munmap(regions[r].pages - kGuardBytes, regions[r].page_bytes + 2 * kGuardBytes);
  }
  require(fflush(replies) == 0 && !ferror(replies), "worker: write");
}

// Says what ASan would. The fault then repeats, and ends the program.
static void report_fault(int number, siginfo_t* info, void* context) {
  (void)number, (void)context;
  dprintf(STDERR_FILENO, "ERROR: a fault at address %p\n", info->si_addr);
}

int main(int argc, char** argv) {
  require(argc == 2, "worker: arguments");
  const struct rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  alarm(3600);  // In case the parent is killed before it can enforce its own limit.
  const Mode mode = !strcmp(argv[1], "time") ? kTimed : !strcmp(argv[1], "end") ? kAtEnd : kAtStart;
#ifndef LW_SANITIZED
  const struct sigaction action = {.sa_sigaction = report_fault,
                                   .sa_flags = SA_SIGINFO | SA_RESETHAND};
  sigaction(SIGSEGV, &action, NULL);
#endif
  // What a kernel or a simulator prints must not mix with the replies.
  FILE* requests = stdin;
  FILE* replies = fdopen(dup(STDOUT_FILENO), "wb");
  require(replies && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0, "worker: open");
  const int64_t bits = lw_vector_bits();
  fputs("\x7FLoopwr\n", replies);
  put(replies, bits);
  fflush(replies);
  for (int64_t kernel = 0; fread(&kernel, sizeof kernel, 1, requests) == 1;) {
    serve((int)kernel, mode, requests, replies);
  }
  _exit(0);
}
