// cp.async: a thread's copies from global to shared memory, which complete later.
#pragma once

#include "tiles.h"

constexpr lw::queue cp_async{};

namespace copied {

template <class T, int Bytes>
constexpr lw::index kCount = Bytes / lw::index(sizeof(T));

template <class T, int Bytes>
void later(lw::pointer<T, &shared> to, const T* from) {
  lw::aligned(to, Bytes);
  lw::aligned(from, Bytes);
  for (lw::index l = 0; l < kCount<T, Bytes>; ++l) to[l] = from[l];
}

/// For a tile that overhangs its array: `rows` and `columns` say how many are left from here on.
/// `Grain` elements are read together or not at all.
template <class T, lw::index Grain>
void later_or_zero(lw::pointer<T, &shared> to, const T* from, lw::index rows, lw::index columns) {
  lw::aligned(to, 16);
  lw::aligned(from, 16);
  lw::assume(-(1 << 30) <= rows && rows <= 1 << 30);
  lw::assume(-(1 << 30) <= columns && columns <= 1 << 30 && columns % Grain == 0);
  for (lw::index l = 0; l < kCount<T, 16>; ++l)
    to[l] = 0 < rows ? (l < columns ? from[l] : T(0)) : T(0);
}

inline void signal() {}

inline void wait(lw::immediate groups) { lw::assume(0 <= groups && groups <= 7); }

}  // namespace copied

#define LW_CP_ASYNC(name, T, bytes, cache)                                                        \
  constexpr lw::instruction cp_async##bytes##_##name{                                             \
      copied::later<T, bytes>,                                                                    \
      {.form = "lw_cp_async" #bytes "({0}, {1})",                                                 \
       .helper = LW_SHARED_ADDRESS "static __device__ __forceinline__ void lw_cp_async" #bytes    \
                                   "(void* to, const void* from) {\n"                             \
                                   "  asm volatile(\"cp.async." cache                             \
                                   ".shared.global [%0], [%1], " #bytes ";\"\n"                   \
                                   "               :\n"                                           \
                                   "               : \"r\"(lw_shared_address(to)), \"l\"(from)\n" \
                                   "               : \"memory\");\n"                              \
                                   "}",                                                           \
       .issues = &cp_async}};

#define LW_CP_ASYNC_FILLING(function, bytes)                                                  \
  LW_SHARED_ADDRESS                                                                           \
  "// Copies 16 bytes, with zeros for what lies beyond the rows and columns that are left.\n" \
  "template <class T>\n"                                                                      \
  "static __device__ __forceinline__ void " function                                          \
  "(T* to, const T* from, int rows, int columns) {\n"                                         \
  "  const int bytes = rows > 0 && columns > 0 ? " bytes                                      \
  " : 0;\n"                                                                                   \
  "  asm volatile(\"cp.async.cg.shared.global [%0], [%1], 16, %2;\"\n"                        \
  "               :\n"                                                                        \
  "               : \"r\"(lw_shared_address(to)), \"l\"(from), \"r\"(bytes)\n"                \
  "               : \"memory\");\n"                                                           \
  "}"

#define LW_CP_ASYNCS(name, T)                                                                      \
  LW_CP_ASYNC(name, T, 16, "cg")                                                                   \
  LW_CP_ASYNC(name, T, 8, "ca")                                                                    \
  LW_CP_ASYNC(name, T, 4, "ca")                                                                    \
  constexpr lw::instruction cp_async_or_zero_##name{                                               \
      copied::later_or_zero<T, copied::kCount<T, 16>>,                                             \
      {.cost = 2,                                                                                  \
       .form = "lw_cp_async_or_zero({0}, {1}, {2}, {3})",                                          \
       .helper = LW_CP_ASYNC_FILLING("lw_cp_async_or_zero", "16"),                                 \
       .issues = &cp_async}};                                                                      \
  constexpr lw::instruction cp_async_part_##name{                                                  \
      copied::later_or_zero<T, 1>,                                                                 \
      {.cost = 4,                                                                                  \
       .form = "lw_cp_async_part({0}, {1}, {2}, {3})",                                             \
       .helper = LW_CP_ASYNC_FILLING(                                                              \
           "lw_cp_async_part", "(columns < int(16 / sizeof(T)) ? columns * int(sizeof(T)) : 16)"), \
       .issues = &cp_async}};

LW_CP_ASYNCS(f16, _Float16)
LW_CP_ASYNCS(bf16, __bf16)
LW_CP_ASYNCS(f32, float)
LW_CP_ASYNCS(i8, signed char)
LW_CP_ASYNCS(u8, unsigned char)
LW_CP_ASYNCS(i32, int)

#undef LW_CP_ASYNCS
#undef LW_CP_ASYNC_FILLING
#undef LW_CP_ASYNC

constexpr lw::instruction cp_async_commit{
    copied::signal,
    {.form = "lw_cp_async_commit()",
     .helper = R"(static __device__ __forceinline__ void lw_cp_async_commit() {
  asm volatile("cp.async.commit_group;" ::: "memory");
})",
     .team = lw::team::block,
     .commits = &cp_async}};

// A target with queues that need a fence defines it as a statement. The copies are complete only at
// the wait, so that is where it belongs.
#ifndef LW_FENCE
#define LW_FENCE ""
#endif

constexpr lw::instruction cp_async_wait{
    copied::wait,
    {.form = "lw_cp_async_wait<{0}>()",
     .helper =
         "template <int Groups>\n"
         "static __device__ __forceinline__ void lw_cp_async_wait() {\n"
         "  asm volatile(\"cp.async.wait_group %0;\" : : \"n\"(Groups) : \"memory\");\n" LW_FENCE
         "  __syncthreads();\n"
         "}",
     .team = lw::team::block,
     .synchronizes = true,
     .waits = &cp_async,
     .fences = sizeof(LW_FENCE) > 1}};
