// LLVM's AMX intrinsics for a processor without tiles, after the operations in Intel's manual. It
// shares nothing with library.h, reads the real configuration, and stops where the hardware faults.
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kTiles = 8, kRows = 16, kRowBytes = 64 };

struct tile {
  int rows;
  int row_bytes;
  uint8_t data[kRows][kRowBytes];
};

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): the state of the processor
static _Thread_local struct tile tiles[kTiles];
static int is_permitted;
static int configured_threads;
static _Thread_local int is_configured;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

static void fault_unless(int holds, const char* otherwise) {
  if (holds) return;
  fprintf(stderr, "AMX emulation: %s\n", otherwise);
  abort();
}

// Takes the place of the C library's, to grant the request for tiles. The kernel gets all others.
long syscall(long number, ...) {
  long given[6];
  va_list arguments;
  va_start(arguments, number);
  for (int i = 0; i < 6; ++i) given[i] = va_arg(arguments, long);
  va_end(arguments);
  if (number == 158 && given[0] == 0x1023 && given[1] == 18) {
    __atomic_store_n(&is_permitted, 1, __ATOMIC_SEQ_CST);
    return 0;
  }
  register long r10 __asm__("r10") = given[3];
  register long r8 __asm__("r8") = given[4];
  register long r9 __asm__("r9") = given[5];
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(given[0]), "S"(given[1]), "d"(given[2]), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  if (number >= 0 || number < -4095) return number;
  errno = (int)-number;
  return -1;
}

__attribute__((destructor)) static void check_released(void) {
  fault_unless(configured_threads == 0, "a thread never released its tiles");
}

void lw_tilerelease(void) {
  __atomic_sub_fetch(&configured_threads, is_configured, __ATOMIC_SEQ_CST);
  is_configured = 0;
  memset(tiles, 0, sizeof tiles);
}

void lw_ldtilecfg(const uint8_t* const* address) {
  const uint8_t* bytes = *address;
  lw_tilerelease();
  if (bytes[0] == 0) return;
  fault_unless(bytes[0] == 1, "there is no such palette");
  for (int at = 1; at < 64; ++at) {
    const int is_used = (at >= 16 && at < 16 + 2 * kTiles) || (at >= 48 && at < 48 + kTiles);
    fault_unless(is_used || bytes[at] == 0, "a reserved byte or the start row is not zero");
  }
  for (int t = 0; t < kTiles; ++t) {
    tiles[t].row_bytes = bytes[16 + 2 * t] | bytes[17 + 2 * t] << 8;
    tiles[t].rows = bytes[48 + t];
    fault_unless(tiles[t].rows <= kRows && tiles[t].row_bytes <= kRowBytes &&
                     (tiles[t].rows == 0) == (tiles[t].row_bytes == 0),
                 "a tile has an impossible shape");
  }
  is_configured = 1;
  __atomic_add_fetch(&configured_threads, 1, __ATOMIC_SEQ_CST);
}

static struct tile* tile_numbered(const uint8_t* number) {
  fault_unless(__atomic_load_n(&is_permitted, __ATOMIC_SEQ_CST), "tiles were not asked for");
  fault_unless(*number < kTiles && tiles[*number].rows > 0, "a tile is not configured");
  return &tiles[*number];
}

void lw_tilezero(const uint8_t* number) {
  memset(tile_numbered(number)->data, 0, kRows * kRowBytes);
}

void lw_tileloadd64(const uint8_t* number, const char* const* base, const int64_t* stride) {
  struct tile* tile = tile_numbered(number);
  lw_tilezero(number);
  for (int row = 0; row < tile->rows; ++row)
    memcpy(tile->data[row], *base + row * *stride, (size_t)tile->row_bytes);
}

void lw_tilestored64(const uint8_t* number, char* const* base, const int64_t* stride) {
  const struct tile* tile = tile_numbered(number);
  for (int row = 0; row < tile->rows; ++row)
    memcpy(*base + row * *stride, tile->data[row], (size_t)tile->row_bytes);
}

static void check_shapes(const struct tile* c, const struct tile* a, const struct tile* b) {
  fault_unless(c != a && c != b && a != b, "a product needs three different tiles");
  fault_unless(c->rows == a->rows && c->row_bytes == b->row_bytes && a->row_bytes == 4 * b->rows &&
                   c->row_bytes % 4 == 0,
               "the shapes of a product's tiles do not fit");
}

static int32_t extended(uint8_t byte, int is_signed) { return is_signed ? (int8_t)byte : byte; }

static void dot_bytes(const uint8_t* sum, const uint8_t* left, const uint8_t* right,
                      int left_is_signed, int right_is_signed) {
  struct tile* c = tile_numbered(sum);
  const struct tile* a = tile_numbered(left);
  const struct tile* b = tile_numbered(right);
  check_shapes(c, a, b);
  for (int m = 0; m < c->rows; ++m) {
    uint32_t row[kRowBytes / 4];
    memcpy(row, c->data[m], sizeof row);
    for (int k = 0; k < a->row_bytes; k += 4) {
      for (int at = 0; at < c->row_bytes; ++at) {
        row[at / 4] += (uint32_t)(extended(a->data[m][k + at % 4], left_is_signed) *
                                  extended(b->data[k / 4][at], right_is_signed));
      }
    }
    memcpy(c->data[m], row, sizeof row);
  }
}

void lw_tdpbssd(const uint8_t* c, const uint8_t* a, const uint8_t* b) { dot_bytes(c, a, b, 1, 1); }
void lw_tdpbsud(const uint8_t* c, const uint8_t* a, const uint8_t* b) { dot_bytes(c, a, b, 1, 0); }
void lw_tdpbusd(const uint8_t* c, const uint8_t* a, const uint8_t* b) { dot_bytes(c, a, b, 0, 1); }
void lw_tdpbuud(const uint8_t* c, const uint8_t* a, const uint8_t* b) { dot_bytes(c, a, b, 0, 0); }

static float flushed(float value) {
  return fpclassify(value) == FP_SUBNORMAL ? copysignf(0, value) : value;
}

static float widened(const uint8_t* half) {
  const uint32_t bits = (uint32_t)half[0] << 16 | (uint32_t)half[1] << 24;
  float value;
  memcpy(&value, &bits, sizeof value);
  return flushed(value);
}

void lw_tdpbf16ps(const uint8_t* sum, const uint8_t* left, const uint8_t* right) {
  struct tile* c = tile_numbered(sum);
  const struct tile* a = tile_numbered(left);
  const struct tile* b = tile_numbered(right);
  check_shapes(c, a, b);
  for (int m = 0; m < c->rows; ++m) {
    float halves[kRowBytes / 2] = {0};
    for (int k = 0; k < a->row_bytes; k += 4) {
      for (int at = 0; at < c->row_bytes; at += 2) {
        halves[at / 2] = flushed(
            fmaf(widened(&a->data[m][k + at % 4]), widened(&b->data[k / 4][at]), halves[at / 2]));
      }
    }
    float row[kRowBytes / 4];
    memcpy(row, c->data[m], sizeof row);
    for (int n = 0; n < c->row_bytes / 4; ++n)
      row[n] = flushed(flushed(row[n]) + flushed(halves[2 * n] + halves[2 * n + 1]));
    memcpy(c->data[m], row, sizeof row);
  }
}
