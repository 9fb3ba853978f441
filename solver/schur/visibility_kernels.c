#include "schur/visibility_kernels.h"
#include "backend/kernel.h"

KERNEL(key_edges, ITEMS) {
  const Visibility *graph = &args->graph;
  put_pair(&args->keys, index, graph->rows[index], graph->columns[index],
           graph->shared_points[index]);
}

/* A view that sees a point twice counts once. */
DEVICE bool repeats_view(const TrackPairs *tracks, const Cell *cell, int64_t member) {
  return member > tracks->cells.starts[cell->segment] &&
         tracks->views[member] == tracks->views[member - 1];
}

KERNEL(key_cells, HEAVY_ITEMS) {
  const TrackPairs *tracks = &args->tracks;
  const int64_t first = args->begin + index * tracks->lot;
  Cell cell = cell_at(&tracks->cells, first);
  for (int64_t number = first; number < first + tracks->lot && number < args->end; number++) {
    if (number > first) next_cell(&tracks->cells, &cell);
    const int64_t upper = upper_member(tracks, &cell);
    const int64_t lower = lower_member(tracks, &cell);
    put_pair(&args->keys, args->graph.edges + number - args->begin, tracks->views[upper],
             tracks->views[lower],
             !repeats_view(tracks, &cell, upper) && !repeats_view(tracks, &cell, lower));
  }
}

/* The running sums may wrap around; their differences are still right. */
KERNEL(count_shared, ITEMS) {
  args->shared_points[index] =
      args->running_sums[args->starts[index + 1]] - args->running_sums[args->starts[index]];
}
