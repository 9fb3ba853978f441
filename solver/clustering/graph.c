#include "clustering/graph.h"

#include "schur/visibility.h"

#include <math.h>

void *host_copy(Backend *backend, const void *numbers, int64_t count) {
  void *copy = backend_host(backend, count, sizeof(uint32_t));
  if (copy) backend_download(backend, copy, numbers, count * sizeof(uint32_t));
  return copy;
}

static Graph allocate_graph(Backend *backend, int32_t nodes, int64_t most_edges) {
  return (Graph){nodes, backend_host(backend, nodes + 2L, sizeof(int64_t)),
                 backend_host(backend, most_edges, sizeof(int32_t)),
                 backend_host(backend, most_edges, sizeof(float)),
                 backend_host(backend, nodes, sizeof(float))};
}

void graph_release(Backend *backend, Graph graph) {
  backend_release(backend, graph.masses);
  backend_release(backend, graph.weights);
  backend_release(backend, graph.neighbours);
  backend_release(backend, graph.starts);
}

Graph graph_of_pairs(Backend *backend, int32_t nodes, Pairs pairs, const uint32_t *weights) {
  const Graph graph = allocate_graph(backend, nodes, 2 * pairs.count);
  if (backend_failed(backend)) return (Graph){0};
  int64_t *next = graph.starts + 1;
  for (int64_t i = 0; i < pairs.count; i++)
    if (pairs.rows[i] != pairs.columns[i]) next[pairs.rows[i] + 1]++, next[pairs.columns[i] + 1]++;
  for (int32_t node = 0; node < nodes; node++) next[node + 1] += next[node];
  for (int64_t i = 0; i < pairs.count; i++) {
    const int32_t ends[2] = {pairs.rows[i], pairs.columns[i]};
    const float weight = weights ? (float)weights[i] : 1;
    if (ends[0] == ends[1]) {
      graph.masses[ends[0]] = weight;
      continue;
    }
    for (int end = 0; end < 2; end++) {
      const int64_t edge = next[ends[end]]++;
      graph.neighbours[edge] = ends[!end];
      graph.weights[edge] = weight;
    }
  }
  return graph;
}

Graph graph_of_views(const Scene *scene, int64_t height_cap) {
  Backend *backend = scene->backend;
  const Visibility seen = visibility_create(backend, &scene->layout, height_cap);
  const Pairs pairs = {seen.edges, host_copy(backend, seen.rows, seen.edges),
                       host_copy(backend, seen.columns, seen.edges)};
  const uint32_t *weights = host_copy(backend, seen.shared_points, seen.edges);
  visibility_release(backend, seen);
  if (!pairs.rows || !pairs.columns) return (Graph){0};
  const Graph graph = graph_of_pairs(backend, (int32_t)scene->layout.views, pairs, weights);
  backend_release(backend, weights);
  backend_release(backend, pairs.columns);
  backend_release(backend, pairs.rows);
  return graph;
}

Graph graph_of_groups(Backend *backend, const Graph *graph, Partition partition) {
  if (backend_failed(backend)) return (Graph){0};
  const Graph merged = allocate_graph(backend, partition.count, graph->starts[graph->nodes]);
  const Members members = members_of(backend, graph->nodes, partition);
  /* By group: one past the latest edge that leads there. */
  int64_t *latest = backend_host(backend, partition.count, sizeof *latest);
  if (backend_failed(backend)) return (Graph){0};
  int64_t edges = 0;
  for (int32_t group = 0; group < partition.count; group++) {
    for (int32_t i = members.starts[group]; i < members.starts[group + 1]; i++) {
      const int32_t node = members.nodes[i];
      merged.masses[group] += graph->masses[node];
      for (int64_t edge = graph->starts[node]; edge < graph->starts[node + 1]; edge++) {
        const int32_t other = partition.groups[graph->neighbours[edge]];
        if (other == group) continue;
        if (latest[other] <= merged.starts[group]) {
          merged.neighbours[edges] = other;
          latest[other] = ++edges;
        }
        merged.weights[latest[other] - 1] += graph->weights[edge];
      }
    }
    merged.starts[group + 1] = edges;
  }
  backend_release(backend, latest);
  members_release(backend, members);
  return merged;
}

double graph_similarity(const Graph *graph, int32_t node, int64_t edge) {
  return graph->weights[edge] /
         sqrt((double)graph->masses[node] * graph->masses[graph->neighbours[edge]]);
}

Members members_of(Backend *backend, int32_t nodes, Partition partition) {
  const Members members = {backend_host(backend, partition.count + 2L, sizeof(int32_t)),
                           backend_host(backend, nodes, sizeof(int32_t))};
  if (backend_failed(backend)) return members;
  int32_t *next = members.starts + 1;
  for (int32_t node = 0; node < nodes; node++) next[partition.groups[node] + 1]++;
  for (int32_t group = 0; group < partition.count; group++) next[group + 1] += next[group];
  for (int32_t node = 0; node < nodes; node++) members.nodes[next[partition.groups[node]]++] = node;
  return members;
}

void members_release(Backend *backend, Members members) {
  backend_release(backend, members.nodes);
  backend_release(backend, members.starts);
}
