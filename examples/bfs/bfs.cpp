#include <loopwright.h>

#include <cstdint>

// One step of a breadth-first search: the neighbours of the frontier are at most `depth` away.
// Vertex u has edges to target[first[u] .. first[u + 1]).
void bfs(int n, int edges, int depth, const int* __restrict first, const int* __restrict target,
         const std::uint8_t* __restrict in_frontier, int* __restrict distance) {
  lw::shape(target, edges);
  lw::shape(distance, n);
  for (int u = 0; u < n; ++u)
    if (in_frontier[u])
      for (int e = first[u]; e < first[u + 1]; ++e)
        if (depth < distance[target[e]]) distance[target[e]] = depth;
}
