#include "layout/chain.h"

enum { RESTARTS = 3, NO_VIEW = -1 };

typedef struct Reach {
  int32_t hops, farthest_view;
} Reach;

/* From `start` to the farthest of the views not yet reached, or `most` if that is less. */
static int32_t count_hops(Backend *backend, ChainSearch *search, int32_t start, int32_t most) {
  const int32_t hops_between_looks = backend_is_device(backend) ? 4 : 1;
  const int32_t before = search->round - 1;
  backend_upload(backend, search->view_rounds + start, &search->round, sizeof search->round);
  int32_t last = 0;
  for (int32_t hops = 1; hops <= most; hops++) {
    reach_points(backend, search->layout.runs * search->ways, search);
    reach_views(backend, search->layout.runs * search->ways, search);
    search->round++;
    if (hops % hops_between_looks && hops < most) continue;
    backend_download(backend, &last, search->last_round, sizeof last);
    if (last < before + hops) break;
  }
  return last > before ? last - before : 0;
}

static int32_t last_reached(const int32_t *rounds, int64_t views) {
  int32_t last = 0;
  for (int32_t view = 0; view < views; view++)
    if (rounds[view] > rounds[last]) last = view;
  return last;
}

/* While most views are unreached: the first of them, then a middle one, then the last. */
static int32_t another_start(int32_t *rounds, int64_t views, int restart) {
  int32_t *unreached = rounds;
  int64_t count = 0;
  for (int32_t view = 0; view < views; view++)
    if (!rounds[view]) unreached[count++] = view;
  if (restart == RESTARTS || 2 * count <= views) return NO_VIEW;
  return unreached[(count - 1) * restart / (RESTARTS - 1)];
}

/* It ends at `most` hops, and has then no farthest view. */
static Reach longest_reach(Backend *backend, ChainSearch *search, int32_t most) {
  const int64_t views = search->layout.views;
  int32_t *rounds = backend_host(backend, views, sizeof *rounds);
  Run first_run;
  backend_download(backend, &first_run, search->layout.run, sizeof first_run);
  Reach longest = {0, NO_VIEW};
  int32_t start = first_run.view;
  for (int restart = 0; start != NO_VIEW && !backend_failed(backend); restart++) {
    const int32_t hops = count_hops(backend, search, start, most);
    if (hops == most) {
      longest = (Reach){most, NO_VIEW};
      break;
    }
    backend_download(backend, rounds, search->view_rounds, views * sizeof *rounds);
    if (hops > longest.hops) longest = (Reach){hops, last_reached(rounds, views)};
    start = another_start(rounds, views, restart);
  }
  backend_release(backend, rounds);
  return longest;
}

bool has_chain(Backend *backend, const Layout *layout, int32_t hops) {
  if (!layout->runs) return false;
  ChainSearch search = {.layout = *layout,
                        .round = 1,
                        .view_rounds = backend_zeros(backend, layout->views, sizeof(int32_t)),
                        .reached_points = backend_zeros(backend, layout->points, sizeof(bool)),
                        .last_round = backend_zeros(backend, 1, sizeof(int32_t)),
                        .ways = backend_is_device(backend) ? backend->lanes : 1};
  Reach reach = longest_reach(backend, &search, hops);
  /* The start may lie in the middle, and then sees half the chain. Its farthest view is an end. */
  if (reach.hops < hops && 2 * reach.hops >= hops) {
    backend_clear(backend, search.view_rounds, layout->views * sizeof(int32_t));
    backend_clear(backend, search.reached_points, layout->points * sizeof(bool));
    reach.hops = count_hops(backend, &search, reach.farthest_view, hops);
  }
  backend_release(backend, search.last_round);
  backend_release(backend, search.reached_points);
  backend_release(backend, search.view_rounds);
  return reach.hops == hops;
}
