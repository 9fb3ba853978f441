#include "schur/visibility_kernels.h"

static Visibility add_batch(Backend *backend, EdgeBatch *batch, int64_t views) {
  const int64_t cells = batch->end - batch->begin;
  const int64_t count = batch->graph.edges + cells;
  batch->keys = pair_keys_create(backend, count, views);
  key_edges(backend, batch->graph.edges, batch);
  key_cells(backend, (cells - 1) / batch->tracks.lot + 1, batch);
  visibility_release(backend, batch->graph);
  const DistinctPairs edges = sort_pairs(backend, &batch->keys);

  uint32_t *running_sums = backend_allocate(backend, count + 1, sizeof *running_sums);
  backend_copy(backend, running_sums, batch->keys.values, count * sizeof *running_sums);
  backend_release(backend, batch->keys.values);
  backend_scan(backend, running_sums, count, sizeof *running_sums);
  uint32_t *shared_points = backend_allocate(backend, edges.count, sizeof *shared_points);
  count_shared(backend, edges.count, &(CountShared){edges.starts, running_sums, shared_points});
  backend_release(backend, running_sums);
  backend_release(backend, edges.starts);
  return (Visibility){edges.count, edges.rows, edges.columns, shared_points};
}

Visibility visibility_in_batches(Backend *backend, const Layout *layout, int64_t height_cap,
                                 int64_t batch) {
  EdgeBatch next = {.tracks = track_pairs_create(backend, layout, height_cap)};
  const int64_t cells = next.tracks.cells.cells;
  for (; next.begin < cells && !backend_failed(backend); next.begin = next.end) {
    /* No smaller than the graph, which is sorted again with each batch. */
    const int64_t size = batch > next.graph.edges ? batch : next.graph.edges;
    next.end = size < cells - next.begin ? next.begin + size : cells;
    next.graph = add_batch(backend, &next, layout->views);
  }
  track_pairs_release(backend, next.tracks);
  return next.graph;
}

Visibility visibility_create(Backend *backend, const Layout *layout, int64_t height_cap) {
  return visibility_in_batches(backend, layout, height_cap, 1 << 25);
}

void visibility_release(Backend *backend, Visibility graph) {
  backend_release(backend, graph.rows);
  backend_release(backend, graph.columns);
  backend_release(backend, graph.shared_points);
}
