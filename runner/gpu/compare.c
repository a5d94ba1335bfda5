// Runs a test program on recorded requests and judges its replies: compare COMMAND.
// The file "expected" is 64-bit words and raw bytes; a text is its length and its bytes.
//   a case:   0, its name, where its request starts in the file "requests"
//   a gap:    1, bytes to pass over
//   a word:   2, what it means if it differs, its value
//   elements: 3, their name, kind, bytes of each, count, whether they have bounds, their values,
//   and
//             for each the least and the greatest other value that will do, as doubles
#define _GNU_SOURCE
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kCase, kGap, kWord, kElements };
enum { kInteger, kFloat, kBrainFloat };
enum { kMostStarts = 40 };

typedef struct {
  FILE* expected;
  FILE* replies;  // Null once the program has ended.
  char* name;
  int has_failed;
  long failures;
} Run;

static void require(int condition, const char* what) {
  if (condition) return;
  fprintf(stderr, "compare: %s\n", what);
  exit(2);
}

static char* take(FILE* file, size_t bytes) {
  char* data = calloc(bytes + 8, 1);
  require(data != NULL, "out of memory");
  if (file != NULL && fread(data, 1, bytes, file) == bytes) return data;
  free(data);
  return NULL;
}

static int64_t word(Run* run) {
  int64_t value = 0;
  require(fread(&value, sizeof value, 1, run->expected) == 1, "'expected' is damaged");
  return value;
}

static char* bytes_expected(Run* run, size_t bytes) {
  char* data = take(run->expected, bytes);
  require(data != NULL, "'expected' is damaged");
  return data;
}

static char* text(Run* run) { return bytes_expected(run, (size_t)word(run)); }

// Returns whether the case's first failure is still to be described.
static int begin_failure(Run* run) {
  if (run->has_failed) return 0;
  run->has_failed = 1;
  ++run->failures;
  printf("FAILED: %s: ", run->name);
  return 1;
}

static char* reply(Run* run, size_t bytes) {
  char* data = take(run->replies, bytes);
  if (data != NULL) return data;
  if (begin_failure(run)) puts("the program ends");
  if (run->replies != NULL) pclose(run->replies);
  run->replies = NULL;
  return NULL;
}

static double value_of(const char* at, int kind, size_t bytes) {
  uint64_t bits = 0;
  memcpy(&bits, at, bytes);
  if (kind == kInteger) return (double)bits;
  const int digits = bytes == 8 ? 52 : bytes == 4 ? 23 : kind == kBrainFloat ? 7 : 10;
  const int top = (1 << (8 * (int)bytes - 1 - digits)) - 1;
  const int exponent = (int)(bits >> digits) & top;
  const double fraction = (double)(bits & ((UINT64_C(1) << digits) - 1));
  const double size = exponent == top ? (fraction == 0 ? INFINITY : NAN)
                      : exponent == 0 ? ldexp(fraction, 1 - top / 2 - digits)
                                      : ldexp(1 + ldexp(fraction, -digits), exponent - top / 2);
  return bits >> (8 * bytes - 1) ? -size : size;
}

static void judge_elements(Run* run) {
  char* name = text(run);
  const int kind = (int)word(run);
  const size_t bytes = (size_t)word(run), count = (size_t)word(run);
  const int has_bounds = (int)word(run);
  char* wanted = bytes_expected(run, count * bytes);
  double* bounds = (double*)bytes_expected(run, has_bounds ? 2 * count * sizeof(double) : 0);
  char* got = reply(run, count * bytes);
  for (size_t e = 0; got != NULL && e < count; ++e) {
    if (memcmp(got + e * bytes, wanted + e * bytes, bytes) == 0) continue;
    const double a = value_of(got + e * bytes, kind, bytes),
                 b = value_of(wanted + e * bytes, kind, bytes);
    if (isnan(a) && isnan(b)) continue;
    if (has_bounds && (isnan(bounds[2 * e]) || (bounds[2 * e] <= a && a <= bounds[2 * e + 1])))
      continue;
    if (begin_failure(run)) printf("%s[%zu] is %.17g, and should be %.17g\n", name, e, a, b);
  }
  free(name), free(wanted), free(bounds), free(got);
}

static void judge_word(Run* run) {
  char* meaning = text(run);
  const int64_t wanted = word(run);
  char* got = reply(run, sizeof wanted);
  if (got != NULL && memcmp(got, &wanted, sizeof wanted) != 0 && begin_failure(run)) puts(meaning);
  free(meaning), free(got);
}

static void start(Run* run, const char* program, int64_t offset) {
  char command[4096];
  snprintf(command, sizeof command, "tail -c +%lld requests | %s", (long long)offset + 1, program);
  fflush(stdout);
  run->replies = popen(command, "r");
  free(reply(run, 16));  // The greeting and the vector length.
}

int main(int argc, char** argv) {
  Run run = {.expected = fopen("expected", "rb")};
  require(argc == 2 && run.expected != NULL, "needs a command, and the file 'expected'");
  long cases = 0;
  int starts = 0;
  for (int64_t record = 0; fread(&record, sizeof record, 1, run.expected) == 1;) {
    if (record == kCase) {
      if (run.replies == NULL && ++starts > kMostStarts) break;
      free(run.name);
      run.name = text(&run);
      run.has_failed = 0;
      ++cases;
      const int64_t offset = word(&run);
      if (run.replies == NULL) start(&run, argv[1], offset);
    }
    if (record == kGap) free(reply(&run, (size_t)word(&run)));
    if (record == kWord) judge_word(&run);
    if (record == kElements) judge_elements(&run);
  }
  if (run.replies != NULL) pclose(run.replies);
  printf("%ld passed, %ld failed%s\n", cases - run.failures, run.failures,
         starts > kMostStarts ? ", and the rest were not run" : "");
  return run.failures != 0 || cases == 0;
}
