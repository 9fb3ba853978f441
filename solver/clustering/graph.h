/* Graphs of views or of groups of views, on the host. Their memory belongs to the back end, and
 * after a failure they are empty. */
#pragma once

#include "scene/scene.h"

/* Each edge is listed at both its ends, and none joins a node to itself. */
typedef struct Graph {
  int32_t nodes;
  int64_t *starts; /* by node, and one more: its first edge */
  int32_t *neighbours;
  float *weights; /* the points that two views share, summed over the pairs of a group's views */
  float *masses;  /* by node: the points that a view sees, summed likewise */
} Graph;

/* Pairs of nodes, each once. */
typedef struct Pairs {
  int64_t count;
  const int32_t *rows, *columns;
} Pairs;

/* Groups are numbered from 0, and none is empty. */
typedef struct Partition {
  int32_t count;
  int32_t *groups; /* by node */
} Partition;

/* The nodes of each group, ascending. */
typedef struct Members {
  int32_t *starts, *nodes;
} Members;

/* A node paired with itself gives its mass. Without `weights`, all are 1. */
C_LINKAGE Graph graph_of_pairs(Backend *backend, int32_t nodes, Pairs pairs,
                               const uint32_t *weights);
/* `height_cap` is that of schur/visibility.h. */
C_LINKAGE Graph graph_of_views(const Scene *scene, int64_t height_cap);
C_LINKAGE Graph graph_of_groups(Backend *backend, const Graph *graph, Partition partition);
C_LINKAGE void graph_release(Backend *backend, Graph graph);
/* Of an edge of `node`: the shared points over the geometric mean of each end's. */
C_LINKAGE double graph_similarity(const Graph *graph, int32_t node, int64_t edge);

C_LINKAGE Members members_of(Backend *backend, int32_t nodes, Partition partition);
C_LINKAGE void members_release(Backend *backend, Members members);

/* A copy of `count` numbers of 4 bytes, from the back end. */
C_LINKAGE void *host_copy(Backend *backend, const void *numbers, int64_t count);
