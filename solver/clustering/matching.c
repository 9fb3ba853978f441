/* Heavy-edge matching: one round at least halves every connected part of the graph. */
#include "clustering/clustering.h"

enum { NONE = -1 };

/* The most similar neighbour; with `groups`, among those that have none yet. */
static int32_t closest_neighbour(const Graph *graph, int32_t node, const int32_t *groups) {
  int32_t closest = NONE;
  double most = 0;
  for (int64_t edge = graph->starts[node]; edge < graph->starts[node + 1]; edge++) {
    if (groups && groups[graph->neighbours[edge]] != NONE) continue;
    const double similarity = graph_similarity(graph, node, edge);
    if (closest != NONE && similarity <= most) continue;
    most = similarity;
    closest = graph->neighbours[edge];
  }
  return closest;
}

Partition match_nodes(Backend *backend, const Graph *graph) {
  Partition pairs = {0, backend_host(backend, graph->nodes, sizeof(int32_t))};
  if (backend_failed(backend)) return pairs;
  int32_t *groups = pairs.groups;
  for (int32_t node = 0; node < graph->nodes; node++) groups[node] = NONE;
  for (int32_t node = 0; node < graph->nodes; node++) {
    if (groups[node] != NONE) continue;
    const int32_t partner = closest_neighbour(graph, node, groups);
    const int32_t host = partner == NONE ? closest_neighbour(graph, node, NULL) : NONE;
    groups[node] = host == NONE ? pairs.count++ : groups[host];
    if (partner != NONE) groups[partner] = groups[node];
  }
  return pairs;
}
