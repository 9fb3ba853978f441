/* Putting the ranks' results together. */
#include "ranks/state.h"

#include <math.h>

static double larger(double a, double b) { return isnan(a) || a > b ? a : b; }

/* The cameras' part and the linear solver's are the same on all ranks. */
Report ranks_report(Ranks *ranks, Report own) {
  if (!ranks) return own;
  if (!ranks_gather(ranks, &own, ranks->reports, sizeof own)) return (Report){0};
  Report all = ranks->reports[0];
  for (int32_t rank = 1; rank < ranks->table.count; rank++) {
    const Report *more = &ranks->reports[rank];
    all.cost += more->cost;
    all.reach = larger(all.reach, more->reach);
    all.sensitivity_sum += more->sensitivity_sum;
    all.sensed_points += more->sensed_points;
    all.points.decrease += more->points.decrease;
    all.points.step_square += more->points.step_square;
    all.points.parameter_square += more->points.parameter_square;
    all.points.gradient = larger(all.points.gradient, more->points.gradient);
    for (int i = 0; i < BREAKDOWN_COUNT; i++) all.breakdowns[i] |= more->breakdowns[i];
  }
  return all;
}

bool ranks_gather_shares(Ranks *ranks) {
  const Backend *backend = ranks->backend;
  const sheaf_arrays *part = &ranks->share.part.arrays;
  const sheaf_share own = {.first_point = ranks->share.first_points[ranks->table.rank],
                           .point_count = part->point_count,
                           .observation_count = part->observation_count,
                           .peak_bytes = backend->peak_bytes,
                           .device = backend_is_device(backend) ? backend->device : -1};
  return ranks_gather(ranks, &own, ranks->shares, sizeof own);
}

void ranks_finish(Ranks *ranks, sheaf_summary *summary) {
  if (!ranks) return;
  sheaf_problem *whole = ranks->share.whole;
  whole->revision++;
  if (!ranks_gather_shares(ranks)) return;
  for (int32_t rank = 0; rank < ranks->table.count; rank++) {
    const sheaf_share *share = &ranks->shares[rank];
    ranks_broadcast(ranks, whole->points + 3 * share->first_point,
                    share->point_count * sizeof(double[3]), rank);
    if (share->device >= 0 && share->peak_bytes > summary->peak_device_bytes)
      summary->peak_device_bytes = share->peak_bytes;
  }
}
