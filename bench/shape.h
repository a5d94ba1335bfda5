#pragma once

#include <string>

namespace bench {

// The product of an m x k matrix and a k x n one.
struct Shape {
  int m;
  int n;
  int k;

  double flops() const { return 2.0 * m * n * k; }
  std::string name() const {
    return std::to_string(m) + "x" + std::to_string(n) + "x" + std::to_string(k);
  }
};

}  // namespace bench
