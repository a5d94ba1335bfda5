// Linked with a timed kernel. It says on standard error in which loop each sample falls.
#define _GNU_SOURCE
#include <signal.h>
#include <stdint.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

// The start and the end of each loop, and then 0.
extern const uintptr_t lw_loops[];

static void sample(int number, siginfo_t* info, void* context) {
  (void)number, (void)info;
#if defined(__x86_64__)
  const uintptr_t at = ((ucontext_t*)context)->uc_mcontext.gregs[REG_RIP];
#else
  const uintptr_t at = ((ucontext_t*)context)->uc_mcontext.pc;
#endif
  for (int loop = 0; lw_loops[2 * loop] != 0; ++loop) {
    if (at < lw_loops[2 * loop] || at >= lw_loops[2 * loop + 1]) continue;
    char line[] = "loop 000000\n";
    for (int digit = 10, rest = loop; digit > 4; --digit, rest /= 10) line[digit] += rest % 10;
    (void)!write(STDERR_FILENO, line, sizeof line - 1);
  }
}

__attribute__((constructor)) static void start(void) {
  const struct sigaction action = {.sa_sigaction = sample, .sa_flags = SA_SIGINFO | SA_RESTART};
  sigaction(SIGPROF, &action, NULL);
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF};
  const struct itimerspec period = {{0, 250000}, {0, 250000}};
  timer_t timer;
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) == 0) timer_settime(timer, 0, &period, NULL);
}
