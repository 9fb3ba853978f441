#include "layout/locality.h"

#include "layout/indexing.h"

int64_t nearby_views(Backend *backend, const Layout *layout) {
  const CountVisits work = {*layout, backend_allocate(backend, 1, sizeof(double))};
  double visits = 0;
  count_visits(backend, layout->runs * layout->lanes, &work);
  backend_download(backend, &visits, work.visits, sizeof visits);
  backend_release(backend, work.visits);
  return (int64_t)visits / ((layout->points >> STRETCH_BITS) + 1);
}

void split_runs(Backend *backend, Layout *layout, int32_t span) {
  SplitRuns work = {.layout = *layout,
                    .span = span,
                    .first_partials =
                        backend_allocate(backend, layout->runs + 1, sizeof(uint32_t))};
  count_pieces(backend, layout->runs, &work);
  const int64_t pieces = backend_scan(backend, work.first_partials, layout->runs, sizeof(uint32_t));
  if (pieces > layout->runs) {
    work.pieces = backend_allocate(backend, pieces, sizeof *work.pieces);
    cut_pieces(backend, layout->runs, &work);
    renumber_partials(backend, layout->views + 1, &work);
    backend_release(backend, layout->run);
    layout->run = work.pieces;
    layout->runs = pieces;
  }
  backend_release(backend, work.first_partials);
}

static void sort_runs(Backend *backend, Layout *layout) {
  SortRuns work = {.layout = *layout,
                   .keys = backend_allocate(backend, layout->runs, sizeof *work.keys)};
  key_runs(backend, layout->runs, &work);
  work.order = sort_indices(backend, &work.keys, layout->runs, RUN_KEY_PARTS * RUN_KEY_BITS);
  work.sorted = backend_allocate(backend, layout->runs, sizeof *work.sorted);
  move_runs(backend, layout->runs, &work);
  backend_release(backend, work.order);
  backend_release(backend, work.keys);
  backend_release(backend, layout->run);
  layout->run = work.sorted;
}

void arrange_runs(Backend *backend, Layout *layout) {
  enum { CACHED_POINTS = 1 << 18 }; /* in any order */
  if (!backend_is_device(backend) || layout->points <= CACHED_POINTS) return;
  split_runs(backend, layout, CACHED_POINTS);
  sort_runs(backend, layout);
}
