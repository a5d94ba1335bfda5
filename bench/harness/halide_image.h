#pragma once

#include <HalideRuntime.h>

#include <initializer_list>
#include <type_traits>

namespace bench {

// A dense array as a compiled Halide pipeline takes it. Extents go innermost first.
template <typename T>
halide_buffer_t* halide_image(T* data, std::initializer_list<int> extents) {
  auto* image = new halide_buffer_t{};
  image->host = reinterpret_cast<std::uint8_t*>(data);
  image->type = halide_type_of<T>();
  image->dim = new halide_dimension_t[extents.size()];
  int stride = 1;
  for (const int extent : extents) {
    image->dim[image->dimensions++] = {0, extent, stride};
    stride *= extent;
  }
  return image;
}

}  // namespace bench
