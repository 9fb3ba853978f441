/* Kruskal's algorithm, with limits on what it may join. */
#include "clustering/clustering.h"
#include "layout/indexing.h"

#include <stdlib.h>
#include <sys/param.h>

typedef struct Edge {
  float strength;
  int32_t row, column;
} Edge;

/* All but `parent` and `degree` hold at the root of a set. */
typedef struct Set {
  int32_t parent, nodes, largest, degree;
} Set;

static int compare_edges(const void *left, const void *right) {
  const Edge *a = left;
  const Edge *b = right;
  if (a->strength != b->strength) return a->strength > b->strength ? -1 : 1;
  return a->row != b->row ? a->row - b->row : a->column - b->column;
}

static Edge *allocate_edges(Backend *backend, const Graph *graph) {
  return backend_host(backend, graph->nodes ? graph->starts[graph->nodes] / 2 : 0, sizeof(Edge));
}

static Set *single_sets(Backend *backend, int32_t nodes, const int32_t *sizes) {
  Set *sets = backend_host(backend, nodes, sizeof *sets);
  for (int32_t node = 0; sets && node < nodes; node++)
    sets[node] = (Set){.parent = node, .nodes = 1, .largest = sizes ? sizes[node] : 1};
  return sets;
}

static int32_t root_of(Set *sets, int32_t node) {
  while (sets[node].parent != node) node = sets[node].parent = sets[sets[node].parent].parent;
  return node;
}

/* A set's root is its lowest node. */
static void unite(Set *sets, int32_t root, int32_t other) {
  Set *kept = &sets[MIN(root, other)];
  Set *joined = &sets[MAX(root, other)];
  joined->parent = kept->parent;
  kept->nodes += joined->nodes;
  kept->largest = MAX(kept->largest, joined->largest);
}

Partition link_clusters(Backend *backend, const Graph *graph, const int32_t *labels,
                        double least_similarity, int32_t most_nodes) {
  Partition clusters = {0, backend_host(backend, graph->nodes, sizeof(int32_t))};
  Set *sets = single_sets(backend, graph->nodes, NULL);
  Edge *edges = allocate_edges(backend, graph);
  if (backend_failed(backend)) return clusters;
  int64_t count = 0;
  for (int32_t node = 0; node < graph->nodes; node++)
    for (int64_t edge = graph->starts[node]; edge < graph->starts[node + 1]; edge++) {
      const int32_t other = graph->neighbours[edge];
      if (other > node || (labels && labels[other] != labels[node])) continue;
      const double similarity = graph_similarity(graph, node, edge);
      if (similarity >= least_similarity) edges[count++] = (Edge){(float)similarity, node, other};
    }
  qsort(edges, count, sizeof *edges, compare_edges);
  for (int64_t i = 0; i < count; i++) {
    const int32_t a = root_of(sets, edges[i].row);
    const int32_t b = root_of(sets, edges[i].column);
    if (a != b && sets[a].nodes + sets[b].nodes <= most_nodes) unite(sets, a, b);
  }
  for (int32_t node = 0; node < graph->nodes; node++) {
    const int32_t root = root_of(sets, node);
    clusters.groups[node] = root == node ? clusters.count++ : clusters.groups[root];
  }
  backend_release(backend, edges);
  backend_release(backend, sets);
  return clusters;
}

Pairs link_paths(Backend *backend, const Graph *graph, const int32_t *sizes, int32_t most_depth) {
  int32_t *rows = backend_host(backend, graph->nodes, sizeof *rows);
  int32_t *columns = backend_host(backend, graph->nodes, sizeof *columns);
  Set *sets = single_sets(backend, graph->nodes, sizes);
  Edge *edges = allocate_edges(backend, graph);
  Pairs links = {0, rows, columns};
  if (backend_failed(backend)) return links;
  int64_t count = 0;
  for (int32_t node = 0; node < graph->nodes; node++)
    for (int64_t edge = graph->starts[node]; edge < graph->starts[node + 1]; edge++)
      if (graph->neighbours[edge] < node)
        edges[count++] = (Edge){graph->weights[edge], node, graph->neighbours[edge]};
  qsort(edges, count, sizeof *edges, compare_edges);
  for (const Edge *edge = edges; edge < edges + count; edge++) {
    if (sets[edge->row].degree == 2 || sets[edge->column].degree == 2) continue;
    const int32_t a = root_of(sets, edge->row);
    const int32_t b = root_of(sets, edge->column);
    const int levels = bits_for(1L + sets[a].nodes + sets[b].nodes);
    if (a == b || MAX(sets[a].largest, sets[b].largest) * levels > most_depth) continue;
    unite(sets, a, b);
    sets[edge->row].degree++;
    sets[edge->column].degree++;
    rows[links.count] = edge->row;
    columns[links.count++] = edge->column;
  }
  backend_release(backend, edges);
  backend_release(backend, sets);
  return links;
}
