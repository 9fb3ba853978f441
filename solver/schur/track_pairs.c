#include "schur/track_pairs.h"

#include "layout/indexing.h"

TrackPairs track_pairs_create(Backend *backend, const Layout *layout, int64_t height_cap) {
  const int64_t count = layout->observations;
  uint32_t *points = backend_allocate(backend, count, sizeof *points);
  backend_copy(backend, points, layout->entry_points, count * sizeof *points);
  TrackPairs pairs = {.lot = backend_is_device(backend) ? 16 : 256};
  pairs.slots = sort_indices(backend, &points, count, bits_for(layout->points));
  const uint32_t *starts = group_starts(backend, points, count, 0, layout->points);
  pairs.views = (int32_t *)points; /* whose work is done */
  list_members(backend, count, &(ListMembers){*layout, pairs});
  pairs.cells = trapezoids_create(backend, starts, layout->points, height_cap);
  return pairs;
}

void track_pairs_release(Backend *backend, TrackPairs pairs) {
  backend_release(backend, pairs.cells.first_cells);
  backend_release(backend, pairs.cells.starts);
  backend_release(backend, pairs.views);
  backend_release(backend, pairs.slots);
}
