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

void sort_runs(Backend *backend, Layout *layout) {
  enum { CACHED_POINTS = 1 << 18 }; /* in any order */
  if (!backend_is_device(backend) || layout->points <= CACHED_POINTS) return;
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
