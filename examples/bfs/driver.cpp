#include <cstdio>

#include "../random_graph.h"
#include "bfs.cpp"

int main() {
  std::minstd_rand random;
  for (const int n : {1, 17, 256, 513, 5000}) {
    const RandomGraph graph(n, random);
    std::vector<int> distance(n, n);
    std::vector<std::uint8_t> in_frontier(n);
    distance[n / 2] = 0;
    for (int depth = 1; depth <= 6; ++depth) {
      for (int u = 0; u < n; ++u) in_frontier[u] = distance[u] == depth - 1;
      bfs(n, graph.first[n], depth, graph.first.data(), graph.target.data(), in_frontier.data(),
          distance.data());
    }
    for (const int each : distance) std::printf("%d\n", each);
  }
}
