// The main program around the instructions under test. It knows none of them, and judges nothing.
// session.cpp is the other end of standard input and output, which are 64-bit words and raw bytes:
//   first reply: the greeting, the machine's vector bits or 0
//   request:     check, variant, placement, operands, then for each its kind and
//                  a scalar's bits, or: bytes, the pointer's offset into them, writable, contents
//   reply:       what the check returned, a signal or 0, the operand that was misused or -1, the
//                offset of that from its pointer, and without a signal the writable contents
// A signal ends the program.
#define _GNU_SOURCE
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

extern int (*const lw_checks[])(void** operands, int variant);
long lw_vector_bits(void);

enum { kMostOperands = 48, kArenaBytes = 1 << 20, kGuardBytes = 1 << 16, kNoiseBytes = 4096 };
enum { kFreshNoiseBytes = 128, kCanary = 0xA5, kCanaryBytes = 256, kSecondsPerTrial = 20 };
enum { kScalar, kMemory, kRow, kRowOfBools };
enum { kAtEnd, kAtStart, kUnaligned };

typedef struct {
  unsigned char* arena;  // Between two inaccessible stretches.
  int64_t kind, scalar, bytes, offset, writable;
  unsigned char* data;
} Operand;

// The signal handler needs these.
static Operand operands[kMostOperands];
static int64_t operand_count;
static FILE* replies;

static void require(int condition, const char* what) {
  if (condition) return;
  perror(what);
  _exit(125);
}

static int64_t get(void) {
  int64_t word = 0;
  require(fread(&word, sizeof word, 1, stdin) == 1, "worker: read");
  return word;
}

static void put_outcome(int64_t returned, int64_t signal_number, const unsigned char* misused) {
  int64_t words[4] = {returned, signal_number, -1, 0};
  for (int64_t o = 0; o < operand_count; ++o) {
    const Operand* operand = &operands[o];
    if (operand->kind == kScalar ||
        (uintptr_t)misused - (uintptr_t)(operand->arena - kGuardBytes) >=
            kArenaBytes + 2 * kGuardBytes)
      continue;
    words[2] = o;
    words[3] = misused - operand->data - operand->offset;
  }
  fwrite(words, sizeof words, 1, replies);
}

static void report_signal(int number, siginfo_t* info, void* context) {
  (void)context;
  put_outcome(0, number, number == SIGSEGV || number == SIGBUS ? info->si_addr : NULL);
  fflush(replies);
  _exit(0);
}

static void catch_signals(void) {
  static char space[1 << 18];
  const stack_t stack = {.ss_sp = space, .ss_size = sizeof space};
  sigaltstack(&stack, NULL);
  const struct sigaction action = {.sa_sigaction = report_signal,
                                   .sa_flags = SA_SIGINFO | SA_ONSTACK};
  const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGALRM};
  for (size_t n = 0; n < sizeof numbers / sizeof *numbers; ++n)
    sigaction(numbers[n], &action, NULL);
}

static unsigned char* new_arena(void) {
  unsigned char* mapping =
      mmap(NULL, kArenaBytes + 2 * kGuardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(mapping != MAP_FAILED, "worker: mmap");
  require(mprotect(mapping + kGuardBytes, kArenaBytes, PROT_READ | PROT_WRITE) == 0,
          "worker: mmap");
  return mapping + kGuardBytes;
}

static const unsigned char* noise(int is_bool) {
  static unsigned char bytes[2][2 * kNoiseBytes];
  static uint32_t state, turn;
  for (size_t i = 0; turn == 0 && i < sizeof bytes[0]; ++i) {
    state = state * 1664525 + 1013904223;
    bytes[0][i] = (unsigned char)(state >> 24);
    bytes[1][i] = (unsigned char)(state >> 31);
  }
  return bytes[is_bool] + ++turn * 72 % kNoiseBytes;
}

// The canaries lie in [*begin, data) and [data + bytes, *end).
static void surroundings(const Operand* operand, unsigned char** begin, unsigned char** end) {
  *begin = operand->data - (operand->data - operand->arena < kCanaryBytes ? 0 : kCanaryBytes);
  *end = operand->data + operand->bytes;
  if (*end + kCanaryBytes <= operand->arena + kArenaBytes) *end += kCanaryBytes;
}

static void* read_operand(Operand* operand, int64_t placement, int is_first) {
  operand->kind = get();
  if (operand->kind == kScalar) {
    operand->scalar = get();
    return &operand->scalar;
  }
  operand->bytes = get();
  operand->offset = get();
  operand->writable = get();
  require(operand->bytes + 2 * kNoiseBytes <= kArenaBytes, "worker: operand size");
  if (!operand->arena) operand->arena = new_arena();
  operand->data = operand->arena;
  if (operand->kind != kMemory) {
    // Copying is slow under an emulator, and distant noise need not change.
    memcpy(operand->data + operand->bytes, noise(operand->kind == kRowOfBools),
           is_first ? kNoiseBytes : kFreshNoiseBytes);
  } else {
    if (placement == kAtEnd) operand->data += kArenaBytes - operand->bytes;
    if (placement == kUnaligned) operand->data += kNoiseBytes - sizeof(int64_t);
    unsigned char *begin, *end;
    surroundings(operand, &begin, &end);
    memset(begin, kCanary, (size_t)(end - begin));
  }
  const size_t bytes = (size_t)operand->bytes;
  require(fread(operand->data, 1, bytes, stdin) == bytes, "worker: read");
  return operand->data + operand->offset;
}

static const unsigned char* first_damage(const unsigned char* p, const unsigned char* end) {
  for (uint64_t word; end - p >= (ptrdiff_t)sizeof word; p += sizeof word) {
    memcpy(&word, p, sizeof word);
    if (word != kCanary * (UINT64_MAX / 0xFF)) break;
  }
  while (p < end && *p == kCanary) ++p;
  return p < end ? p : NULL;
}

static const unsigned char* damaged_canary(const Operand* operand) {
  if (operand->kind != kMemory) return NULL;
  unsigned char *begin, *end;
  surroundings(operand, &begin, &end);
  const unsigned char* before = first_damage(begin, operand->data);
  return before ? before : first_damage(operand->data + operand->bytes, end);
}

static void serve(int64_t check, int is_first) {
  const int64_t variant = get(), placement = get();
  operand_count = get();
  require(operand_count <= kMostOperands, "worker: operands");
  void* pointers[kMostOperands];
  for (int64_t o = 0; o < operand_count; ++o)
    pointers[o] = read_operand(&operands[o], placement, is_first);
  const int returned = lw_checks[check](pointers, (int)variant);
  const unsigned char* damage = NULL;
  for (int64_t o = 0; o < operand_count && !damage; ++o) damage = damaged_canary(&operands[o]);
  put_outcome(returned, 0, damage);
  for (int64_t o = 0; o < operand_count; ++o) {
    if (operands[o].kind != kScalar && operands[o].writable)
      fwrite(operands[o].data, 1, (size_t)operands[o].bytes, replies);
  }
}

int main(void) {
  // What an instruction or a simulator prints must not mix with the replies.
  replies = fdopen(dup(STDOUT_FILENO), "wb");
  require(replies && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0, "worker: open");
  const int64_t bits = lw_vector_bits();
  fputs("\x7FLoopwr\n", replies);
  fwrite(&bits, sizeof bits, 1, replies);
  fflush(replies);
  catch_signals();
  int64_t check = 0, previous = -1;
  for (unsigned served = 0; fread(&check, sizeof check, 1, stdin) == 1; previous = check) {
    // An end that no handler sees must not take the replies of earlier checks with it.
    if (check != previous) fflush(replies);
    if (check != previous || ++served % 16 == 0) alarm(kSecondsPerTrial);
    serve(check, check != previous);
  }
  require(fflush(replies) == 0, "worker: write");
  _exit(0);
}
