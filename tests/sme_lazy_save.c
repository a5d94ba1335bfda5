// Fills ZA, calls a function that uses ZA for itself, and counts the bytes that came back.
#include <arm_sme.h>
#include <stdio.h>

enum { kLargestSide = 256 };

__arm_new("za") __arm_locally_streaming __attribute__((noinline)) static void intrude(void) {
  svzero_za();
}

__arm_new("za") __arm_locally_streaming
    __attribute__((noinline)) static void round_trip(const unsigned char* before,
                                                     unsigned char* after, unsigned side) {
  for (unsigned row = 0; row < side; ++row) svldr_za(row, before + row * side);
  intrude();
  for (unsigned row = 0; row < side; ++row) svstr_za(row, after + row * side);
}

int main(void) {
  static unsigned char before[kLargestSide * kLargestSide];
  static unsigned char after[kLargestSide * kLargestSide];
  const unsigned side = (unsigned)svcntsb();
  for (unsigned at = 0; at < side * side; ++at) before[at] = (unsigned char)(at % 251 + 1);
  round_trip(before, after, side);
  unsigned kept = 0;
  for (unsigned at = 0; at < side * side; ++at) kept += before[at] == after[at];
  printf("%u of %u bytes kept\n", kept, side * side);
}
