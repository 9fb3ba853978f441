#include "backend/kernel.h"
#include "layout/chain.h"

KERNEL(reach_points, HEAVY_ITEMS) {
  const Run run = args->layout.run[index / args->ways];
  if (args->view_rounds[run.view] != args->round) return;
  for (int64_t entry = run.begin + index % args->ways; entry < run.end; entry += args->ways)
    args->reached_points[args->layout.entry_points[entry]] = true;
}

KERNEL(reach_views, HEAVY_ITEMS) {
  const Run run = args->layout.run[index / args->ways];
  if (args->view_rounds[run.view]) return;
  for (int64_t entry = run.begin + index % args->ways; entry < run.end; entry += args->ways) {
    if (!args->reached_points[args->layout.entry_points[entry]]) continue;
    args->view_rounds[run.view] = args->round + 1;
    *args->last_round = args->round;
    return;
  }
}
