#include "backend/kernel.h"
#include "layout/chain.h"

KERNEL(reach_points, HEAVY_ITEMS) {
  const Run run = args->layout.run[index / args->ways];
  const bool is_start = args->round == 1 && run.view == args->layout.run[0].view;
  if (!is_start && args->view_rounds[run.view] != args->round) return;
  for (int64_t entry = run.begin + index % args->ways; entry < run.end; entry += args->ways)
    args->reached_points[args->layout.entry_points[entry]] = true;
}

KERNEL(reach_views, HEAVY_ITEMS) {
  const Run run = args->layout.run[index / args->ways];
  if (args->view_rounds[run.view] || run.view == args->layout.run[0].view) return;
  for (int64_t entry = run.begin + index % args->ways; entry < run.end; entry += args->ways) {
    if (!args->reached_points[args->layout.entry_points[entry]]) continue;
    args->view_rounds[run.view] = args->round + 1;
    *args->length = args->round;
    return;
  }
}
