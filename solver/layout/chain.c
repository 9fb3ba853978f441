#include "layout/chain.h"

int32_t chain_length(Backend *backend, const Layout *layout, int32_t most) {
  const int32_t rounds_between_looks = backend_is_device(backend) ? 4 : 1;
  ChainSearch search = {.layout = *layout,
                        .view_rounds = backend_zeros(backend, layout->views, sizeof(int32_t)),
                        .reached_points = backend_zeros(backend, layout->points, sizeof(bool)),
                        .length = backend_zeros(backend, 1, sizeof(int32_t)),
                        .ways = backend_is_device(backend) ? backend->lanes : 1};
  int32_t length = 0;
  for (search.round = 1; search.round <= most; search.round++) {
    reach_points(backend, layout->runs * search.ways, &search);
    reach_views(backend, layout->runs * search.ways, &search);
    if (search.round % rounds_between_looks && search.round < most) continue;
    backend_download(backend, &length, search.length, sizeof length);
    if (length < search.round) break;
  }
  backend_release(backend, search.length);
  backend_release(backend, search.reached_points);
  backend_release(backend, search.view_rounds);
  return length;
}
