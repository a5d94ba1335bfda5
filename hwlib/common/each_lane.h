// The body that most meanings have.
#pragma once

#include <loopwright/hardware.h>

/// Returns a row of type `V` whose lane `l` has this value.
#define LW_EACH_LANE(V, ...)                                   \
  V r;                                                         \
  for (lw::index l = 0; l < V::lanes; ++l) r[l] = __VA_ARGS__; \
  return r

template <class V>
using element_of = typename V::element;
