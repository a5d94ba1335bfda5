#include <cstdio>

#include "../random_graph.h"
#include "pagerank.cpp"

int main() {
  std::minstd_rand random;
  for (const int n : {0, 1, 17, 256, 1000, 200003}) {
    const RandomGraph graph(n, random);
    // One round from whole numbers: every order of its sums gives the same bits.
    std::vector<float> rank(n);
    for (float& each : rank) each = static_cast<float>(random() % 16);
    pagerank(1, n, graph.first.data(), graph.target.data(), rank.data());
    for (const float each : rank) std::printf("%a\n", each);
  }
}
