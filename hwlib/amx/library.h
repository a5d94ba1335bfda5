// Intel's Advanced Matrix Extensions, on Linux. All eight tiles are 16 rows of 64 bytes.
#pragma once

#include <loopwright/hardware.h>

#ifdef LW_EXTRA_bf16
#define LW_AMX_BF16_FLAG " -mamx-bf16"
#define LW_AMX_BF16_FEATURE " amx_bf16"
#define LW_AMX_BF16_ENABLE ",amx-bf16"
#define LW_AMX_BF16_PRESENT " && __builtin_cpu_supports(\"amx-bf16\")"
#define LW_AMX_COMPILER "clang"  // GCC 12 has no __bf16 on x86.
#else
#define LW_AMX_BF16_FLAG
#define LW_AMX_BF16_FEATURE
#define LW_AMX_BF16_ENABLE
#define LW_AMX_BF16_PRESENT
#define LW_AMX_COMPILER ""
#endif

constexpr lw::target amx{.includes = "<immintrin.h>",
                         .flags = "-mamx-tile -mamx-int8" LW_AMX_BF16_FLAG,
                         .architecture = "x86_64",
                         .features = "amx_tile amx_int8" LW_AMX_BF16_FEATURE,
                         .extras = "bf16",
                         .compiler = LW_AMX_COMPILER,
                         .stand_ins = "emulation.c",
                         .enable = "amx-tile,amx-int8" LW_AMX_BF16_ENABLE,
                         .present = "__builtin_cpu_supports(\"amx-int8\")" LW_AMX_BF16_PRESENT};

constexpr lw::unit tile_unit{
    .per_thread = true,
    .available = "lw_amx_granted()",
    .leave = "_tile_release()",
    .helper =
        R"(// Linux lets a process use tiles once it has asked, if the processor has them.
extern long lw_syscall(long, ...) __asm__("syscall");
static inline int lw_amx_granted(void) {
  enum { lw_arch_prctl = 158, lw_request_permission = 0x1023, lw_tile_data = 18 };
  static int lw_granted;
  if (__atomic_load_n(&lw_granted, __ATOMIC_ACQUIRE)) return 1;
  if (lw_syscall(lw_arch_prctl, 0L + lw_request_permission, 0L + lw_tile_data) != 0) return 0;
  __atomic_store_n(&lw_granted, 1, __ATOMIC_RELEASE);
  return 1;
})"};

constexpr lw::memory tmm{.registers = 8, .named = lw::by_number, .rows = 16};

template <class Element>
using tile_of = lw::tile<tmm, Element, 64 / sizeof(Element)>;

template <class Element>
constexpr lw::packing<tile_of<Element>> whole() {
  return {.pack = "_tile_loadd({1}, {0}, 64)", .unpack = "_tile_stored({1}, {0}, 64)"};
}
constexpr auto whole_i8 = whole<signed char>();
constexpr auto whole_u8 = whole<unsigned char>();
constexpr auto whole_i32 = whole<int>();

/// 1 when every tile has its full size. Loading a configuration zeroes the tiles.
constexpr lw::setting palette{.clears = true};

namespace meaning {

using lw::index;

inline void configure() { lw::set(palette, 1); }

template <class T>
void load(tile_of<T> to, lw::window<const T> from, index /*stride*/) {
  lw::need(palette, 1);
  for (index i = 0; i < 16; ++i)
    for (index j = 0; j < tile_of<T>::lanes; ++j) to[i][j] = from[i][j];
}

template <class T>
void store(lw::window<T> to, index /*stride*/, tile_of<T> from) {
  lw::need(palette, 1);
  for (index i = 0; i < 16; ++i)
    for (index j = 0; j < tile_of<T>::lanes; ++j) to[i][j] = from[i][j];
}

template <class T>
void zero(tile_of<T> to) {
  lw::need(palette, 1);
  for (index i = 0; i < 16; ++i)
    for (index j = 0; j < tile_of<T>::lanes; ++j) to[i][j] = 0;
}

/// A row of `b` holds four rows of the right factor, column by column.
template <class A, class B>
void dot_bytes(tile_of<int> c, tile_of<A> a, tile_of<B> b) {
  lw::need(palette, 1);
  for (index i = 0; i < 16; ++i)
    for (index j = 0; j < 16; ++j)
      for (index k = 0; k < 16; ++k)
        for (index q = 0; q < 4; ++q)
          c[i][j] = int(unsigned(c[i][j]) + unsigned(a[i][4 * k + q] * b[k][4 * j + q]));
}

/// The hardware sums even and odd products apart, fused, and takes denormals as zero.
template <class Half>
void dot_halves(tile_of<float> c, tile_of<Half> a, tile_of<Half> b) {
  lw::need(palette, 1);
  for (index i = 0; i < 16; ++i)
    for (index j = 0; j < 16; ++j)
      for (index k = 0; k < 16; ++k)
        for (index q = 0; q < 2; ++q) c[i][j] += float(a[i][2 * k + q]) * float(b[k][2 * j + q]);
}

}  // namespace meaning

constexpr lw::instruction _tile_loadconfig{
    meaning::configure,
    {.cost = 100,
     .form = "lw_tile_configure()",
     .helper = R"(// Palette 1, with 64 bytes in each of 16 rows of all 8 tiles.
static inline void lw_tile_configure(void) {
  static const unsigned char lw_shapes[64] = {
      1,  0, 0,  0, 0,  0, 0,  0, 0,  0, 0,  0, 0,  0, 0,  0,  //
      64, 0, 64, 0, 64, 0, 64, 0, 64, 0, 64, 0, 64, 0, 64, 0,  //
      0,  0, 0,  0, 0,  0, 0,  0, 0,  0, 0,  0, 0,  0, 0,  0,  //
      16, 16, 16, 16, 16, 16, 16, 16};
  _tile_loadconfig(lw_shapes);
})"}};

constexpr lw::details kLoad{
    .cost = 8,
    .form = "LW_TILE_LOAD({0}, {1}, {2})",
    .helper = R"(// GCC does not know that _tile_loadd reads memory, and could move stores past it.
#define LW_TILE_LOAD(tile, first, stride)                       \
  do {                                                          \
    __asm__ volatile("" ::: "memory");                          \
    _tile_loadd(tile, first, (stride) * (long)sizeof(*(first))); \
    __asm__ volatile("" ::: "memory");                          \
  } while (0))"};
constexpr lw::details kStore{.cost = 16, .form = "_tile_stored({2}, {0}, 4L * {1})"};
constexpr lw::details kZero{.form = "_tile_zero({0})"};

constexpr lw::instruction load_i8{meaning::load<signed char>, kLoad};
constexpr lw::instruction load_u8{meaning::load<unsigned char>, kLoad};
constexpr lw::instruction load_i32{meaning::load<int>, kLoad};
constexpr lw::instruction store_i32{meaning::store<int>, kStore};
constexpr lw::instruction zero_i32{meaning::zero<int>, kZero};

constexpr lw::instruction _tile_dpbssd{meaning::dot_bytes<signed char, signed char>, {.cost = 16}};
constexpr lw::instruction _tile_dpbsud{meaning::dot_bytes<signed char, unsigned char>,
                                       {.cost = 16}};
constexpr lw::instruction _tile_dpbusd{meaning::dot_bytes<unsigned char, signed char>,
                                       {.cost = 16}};
constexpr lw::instruction _tile_dpbuud{meaning::dot_bytes<unsigned char, unsigned char>,
                                       {.cost = 16}};

#ifdef LW_EXTRA_bf16
constexpr auto whole_bf16 = whole<__bf16>();
constexpr auto whole_f32 = whole<float>();
constexpr lw::instruction load_bf16{meaning::load<__bf16>, kLoad};
constexpr lw::instruction load_f32{meaning::load<float>, kLoad};
constexpr lw::instruction store_f32{meaning::store<float>, kStore};
constexpr lw::instruction zero_f32{meaning::zero<float>, kZero};
constexpr lw::instruction _tile_dpbf16ps{meaning::dot_halves<__bf16>,
                                         {.cost = 16, .own_rounding = true}};
#endif
