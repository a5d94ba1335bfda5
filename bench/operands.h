#pragma once

#include <cstddef>
#include <vector>

#include "shape.h"

namespace bench {

// A, B and C, large enough for any of the given shapes and aligned to cache lines. Processes
// forked later share them, so every contender meets the same addresses and physical pages.
class Operands {
 public:
  explicit Operands(const std::vector<Shape>& shapes);
  ~Operands();
  Operands(const Operands&) = delete;
  Operands& operator=(const Operands&) = delete;

  // Fills all three with small whole numbers, on which every order of summation is exact.
  void reset(Shape shape);

  // Whether exactly one C += A * B has happened since `reset(shape)`. Takes quadratic time
  // (Freivalds' test), and misses an error with negligible probability.
  bool holds_product(Shape shape) const;

  const float* a() const { return a_; }
  const float* b() const { return b_; }
  float* c() const { return c_; }

 private:
  std::size_t bytes_;
  float* a_;
  float* b_;
  float* c_;
};

}  // namespace bench
