// Annotations for Loopwright, in C and C++. They compile to nothing.
//
// Write them at the top level of a kernel, over its parameters and constants.
#ifndef LOOPWRIGHT_H
#define LOOPWRIGHT_H

#ifdef __cplusplus

#if __cplusplus >= 201402L
#define LW_MARKER constexpr
#else
#define LW_MARKER inline
#endif

namespace lw {

/// `array` points to a row-major array with these extents.
template <class T, class... Extents>
LW_MARKER void shape(const T& /*array*/, Extents... /*extents*/) {}

/// The caller guarantees `condition`.
LW_MARKER void assume(bool /*condition*/) {}

/// On entry, every element of `array` that is accessed lies in [low, high].
template <class T, class Low, class High>
LW_MARKER void range(const T& /*array*/, Low /*low*/, High /*high*/) {}

/// No two of these arrays overlap.
template <class... Arrays>
LW_MARKER void disjoint(const Arrays&... /*arrays*/) {}

// Pointers go by value. Once its address is taken, g++ keeps a pointer in memory throughout an
// OpenMP region, and loads it again after each vector store.

template <class T, class... Extents>
LW_MARKER void shape(T* /*array*/, Extents... /*extents*/) {}
template <class T, class Low, class High>
LW_MARKER void range(T* /*array*/, Low /*low*/, High /*high*/) {}
template <class First, class... Others>
LW_MARKER void disjoint(First* /*array*/, Others*... /*others*/) {}

}  // namespace lw

#undef LW_MARKER

#define LW_SHAPE(...) ::lw::shape(__VA_ARGS__)
#define LW_ASSUME(condition) ::lw::assume(condition)
#define LW_RANGE(array, low, high) ::lw::range(array, low, high)
#define LW_DISJOINT(...) ::lw::disjoint(__VA_ARGS__)

#else

// Never defined: under `sizeof` a call is checked, but not made.
int lw_shape(const void* array, ...);
int lw_assume(_Bool condition);
int lw_range(const void* array, ...);
int lw_disjoint(const void* array, ...);

#define LW_SHAPE(...) ((void)sizeof(lw_shape(__VA_ARGS__)))
#define LW_ASSUME(condition) ((void)sizeof(lw_assume(condition)))
#define LW_RANGE(array, low, high) ((void)sizeof(lw_range(array, low, high)))
#define LW_DISJOINT(...) ((void)sizeof(lw_disjoint(__VA_ARGS__)))

#endif

#endif
