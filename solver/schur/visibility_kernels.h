/* Counting shared points batch by batch: a batch's pairs are sorted with the edges so far. */
#pragma once

#include "schur/pair_keys.h"
#include "schur/track_pairs.h"
#include "schur/visibility.h"

/* As visibility_create, with at least `batch` pairs of observations at a time. */
C_LINKAGE Visibility visibility_in_batches(Backend *backend, const Layout *layout,
                                           int64_t height_cap, int64_t batch);

typedef struct EdgeBatch {
  TrackPairs tracks;
  int64_t begin, end; /* cells */
  Visibility graph;
  PairKeys keys; /* the graph's edges, then the cells; values count points */
} EdgeBatch;
DECLARE_KERNEL(key_edges, EdgeBatch); /* by edge */
DECLARE_KERNEL(key_cells, EdgeBatch); /* by lot of cells */

typedef struct CountShared {
  const uint32_t *starts, *running_sums;
  uint32_t *shared_points;
} CountShared;
DECLARE_KERNEL(count_shared, CountShared); /* by edge */
