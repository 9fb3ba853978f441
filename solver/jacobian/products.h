/* For passes: the two halves of S x, with x in the views' records. */
#pragma once

#include "jacobian/recompute.h"
#include "scene/point_block.h"

/* Gathering bounds the pass by point, and lanes that read one address cost as much as one. So the
 * loads of a record that hold only a shared lens or its step are taken from one view. */
// NOLINTBEGIN(clang-analyzer-deadcode.DeadStores): unused by the narrow family
DEVICE void gather_view(const Linearization *at, Indices index, Reals view[RECORD_SIZE]) {
  const Indices sharer = choose_index(index < at->first_sharers, splat_index(0), index);
  UNROLLED (i, RECORD_SIZE / 4) {
    const int first = 4 * i;
    const bool is_lens = (first >= AT_LENS && first + 4 <= AT_STEP) || first >= AT_STEP + POSE_SIZE;
    gather((const Real *)at->views + first, RECORD_SIZE, GENERAL_LENS && is_lens ? sharer : index,
           4, view + first);
  }
}
// NOLINTEND(clang-analyzer-deadcode.DeadStores)

/* y = C^-1 E'F x for the points of one slice. */
DEVICE void eliminate_slice(const RecomputePass *args, int64_t slice) {
  const Linearization *at = &args->at;
  const Track track = track_of(&args->layout, slice);
  Reals position[4];
  Reals sum[3] = {splat(0), splat(0), splat(0)};
  Indices next = load_index(args->layout.slot_views + track.first_slot);
  gather((const Real *)at->points, POINT_RECORD, track.point, 4, position);
  for (int64_t slot = track.first_slot; slot < track.end_slot; slot += LANES) {
    const Indices views = next;
    if (slot + LANES < track.end_slot) next = load_index(args->layout.slot_views + slot + LANES);
    Reals view[RECORD_SIZE];
    Reals u[2];
    gather_view(at, view_in(views), view);
    const Projection seen = project_records(at, view, view_in(views), position, track.point,
                                            slot_weights(at, slot, views));
    apply_jacobians(&seen, view, view + AT_STEP, NULL, u);
    add_to_point(&seen, view, u, sum);
  }
  Reals factor[FACTOR_RECORD];
  Reals y[4];
  gather((const Real *)at->factors, FACTOR_RECORD, track.point, FACTOR_RECORD, factor);
  UNROLLED (i, 3) sum[i] = group_sum(sum[i], track.log_lanes);
  solve_point(factor, sum, y);
  y[3] = splat(0);
  scatter((Real *)at->points + AT_POINT_STEP, POINT_RECORD, track.point, track.leads, 4, y);
}

/* Stores one run's part of F'(F x - E y), and returns each lane's share of x' times that. */
DEVICE Reals multiply_run(const RecomputePass *args, int64_t index) {
  const Linearization *at = &args->at;
  const Run run = args->layout.run[index];
  Reals view[RECORD_SIZE];
  Reals sum[WIDTH];
  Mask is_next_real;
  Indices next_entries = entries_from(run, run.begin, &is_next_real);
  Indices next_point = load_at_index(args->layout.entry_points, next_entries);
  broadcast((const Real *)at->views + (int64_t)run.view * RECORD_SIZE, RECORD_SIZE, view);
  UNROLLED (i, WIDTH) sum[i] = splat(0);
  for (int32_t first = run.begin; first < run.end; first += LANES) {
    const Indices point = next_point;
    const Reals weight = entry_weights(at, next_entries, is_next_real);
    Reals record[POINT_RECORD];
    Reals u[2];
    gather((const Real *)at->points, POINT_RECORD, point, POINT_RECORD, record);
    next_entries = entries_from(run, first + LANES, &is_next_real);
    next_point = load_at_index(args->layout.entry_points, next_entries);
    const Projection seen = project_records(at, view, splat_index(run.view), record, point, weight);
    apply_jacobians(&seen, view, view + AT_STEP, record + AT_POINT_STEP, u);
    add_to_view(&seen, u, sum);
  }
  STORE_TEAM_SUMS(sum, WIDTH, (Real *)args->partials + (int64_t)run.partial * WIDTH);
  Reals energy = splat(0);
  UNROLLED (i, WIDTH) energy += view[AT_STEP + i] * sum[i];
  return energy;
}
