#include <cstdio>

#include "../random_graph.h"
#include "spmv.cpp"

int main() {
  std::minstd_rand random;
  for (const int n : {0, 1, 17, 1025, 5000}) {
    const RandomGraph graph(n, random);
    std::uniform_real_distribution<float> number(-1, 1);
    std::vector<float> value(graph.target.size()), x(n), y(n);
    for (float& each : value) each = number(random);
    for (float& each : x) each = number(random);
    spmv(n, graph.first.data(), graph.target.data(), value.data(), x.data(), y.data());
    for (const float each : y) std::printf("%a\n", each);
  }
}
