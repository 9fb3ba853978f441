/* Grouping and ordering the nodes of a graph. Results are on the host and belong to the back end.
 */
#pragma once

#include "clustering/graph.h"

/* By node: the canonical view that it resembles most, or itself if it resembles none. */
C_LINKAGE int32_t *canonical_views(Backend *backend, const Graph *graph);

/* Joins nodes along the edges of at least that similarity, the strongest first, into clusters of
 * at most `most_nodes`. With `labels`, only nodes of one label are joined. */
C_LINKAGE Partition link_clusters(Backend *backend, const Graph *graph, const int32_t *labels,
                                  double least_similarity, int32_t most_nodes);

/* A greedy maximum spanning forest of degree 2, and so a set of paths. The largest of a path's
 * `sizes`, times the levels that bisecting the path takes, is at most `most_depth`. */
C_LINKAGE Pairs link_paths(Backend *backend, const Graph *graph, const int32_t *sizes,
                           int32_t most_depth);

/* Pairs each node with its most similar free neighbour. One that finds none joins a neighbour's
 * pair, so only a node without edges stays alone. */
C_LINKAGE Partition match_nodes(Backend *backend, const Graph *graph);

enum { NO_PARENT = -1 };

/* A low forest in which every edge joins a node to one of its ancestors. */
typedef struct Forest {
  int32_t nodes, height;
  int32_t *parents, *depths; /* a root has the depth 0 */
} Forest;

C_LINKAGE Forest dissect(Backend *backend, const Graph *graph);
C_LINKAGE Forest forest_allocate(Backend *backend, int32_t nodes);
/* Hangs `node` under `parent`, whose own place is known. */
C_LINKAGE void forest_attach(Forest *forest, int32_t node, int32_t parent);
C_LINKAGE void forest_release(Backend *backend, Forest forest);
