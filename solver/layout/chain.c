#include "layout/chain.h"

enum { RESTARTS = 3 };

/* Goes on from the views that are marked for the present round, and counts the hops from them. */
static int32_t count_hops(Backend *backend, ChainSearch *search, int32_t most) {
  const int32_t hops_between_looks = backend_is_device(backend) ? 4 : 1;
  const int32_t before = search->round - 1;
  int32_t last = 0;
  for (int32_t hops = 1; hops <= most; hops++) {
    reach_points(backend, search->layout.runs * search->ways, search);
    reach_views(backend, search->layout.runs * search->ways, search);
    search->round++;
    if (hops % hops_between_looks && hops < most) continue;
    backend_download(backend, &last, search->length, sizeof last);
    if (last < before + hops) break;
  }
  return last > before ? last - before : 0;
}

/* While most views are unreached, marks one of them: the first, then a middle one, then the last.
 */
static bool mark_another_start(Backend *backend, const ChainSearch *search, int restart) {
  const int32_t views = (int32_t)search->layout.views;
  int32_t *unreached = backend_host(backend, views, sizeof *unreached);
  if (!unreached) return false;
  Run first_run;
  backend_download(backend, unreached, search->view_rounds, views * sizeof *unreached);
  backend_download(backend, &first_run, search->layout.run, sizeof first_run);
  int64_t count = 0;
  for (int32_t view = 0; view < views; view++)
    if (!unreached[view] && view != first_run.view) unreached[count++] = view;
  const bool goes_on = 2 * count > views;
  if (goes_on)
    backend_upload(backend, search->view_rounds + unreached[(count - 1) * restart / (RESTARTS - 1)],
                   &search->round, sizeof search->round);
  backend_release(backend, unreached);
  return goes_on;
}

int32_t chain_length(Backend *backend, const Layout *layout, int32_t most) {
  if (!layout->runs) return 0;
  ChainSearch search = {.layout = *layout,
                        .round = 1,
                        .view_rounds = backend_zeros(backend, layout->views, sizeof(int32_t)),
                        .reached_points = backend_zeros(backend, layout->points, sizeof(bool)),
                        .length = backend_zeros(backend, 1, sizeof(int32_t)),
                        .ways = backend_is_device(backend) ? backend->lanes : 1};
  int32_t length = count_hops(backend, &search, most);
  for (int restart = 0; restart < RESTARTS && length < most; restart++) {
    if (!mark_another_start(backend, &search, restart)) break;
    const int32_t hops = count_hops(backend, &search, most);
    if (hops > length) length = hops;
  }
  backend_release(backend, search.length);
  backend_release(backend, search.reached_points);
  backend_release(backend, search.view_rounds);
  return length;
}
