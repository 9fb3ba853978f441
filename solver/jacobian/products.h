/* For passes: the two halves of S x, with x in the views' records. */
#pragma once

#include "jacobian/recompute.h"
#include "scene/point_block.h"
#include "scene/product_records.h"
#include "scene/usual_cases.h"

/* The indices that a walk starts with. A caller that keeps them saves it a wait for memory. */
DEVICE Indices first_views(const Layout *layout, Slice slice) {
  return stream_index(layout->slot_views + (int64_t)slice.first_row * LANES, 0);
}

/* y = C^-1 E'F x for the points of one slice, row by row. */
typedef struct SliceWalk {
  Track track;
  Reals record[POINT_RECORD], factor[FACTOR_SIZE], sum[3];
} SliceWalk;

DEVICE SliceWalk begin_slice(const Layout *layout, const Linearization *at, Slice slice) {
  SliceWalk walk;
  const Track track = walk.track = track_of(slice);
  UNROLLED (i, 3) walk.sum[i] = splat(0);
  prefetch(layout->slot_views + track.first_slot, (track.end_slot - track.first_slot) * 4);
  gather_point(at, track.point, walk.record, walk.factor);
  return walk;
}

/* `view` has the records of the row's `views`. */
DEVICE void add_slots(const Linearization *at, SliceWalk *walk, uint32_t slot, Indices views,
                      const Reals *view) {
  Reals u[2];
  const Projection seen = project_records(at, view, view_in(views), walk->record, walk->track.point,
                                          slot_weights(at, slot, views));
  apply_jacobians(&seen, view, view + AT_STEP, NULL, u);
  add_to_point(&seen, view, u, walk->sum);
}

DEVICE void end_slice(const Linearization *at, SliceWalk *walk) {
  const Track *track = &walk->track;
  sum_groups(walk->sum, 3, track->log_lanes);
  solve_point(walk->factor, walk->sum, walk->record + AT_POINT_STEP);
  scatter_point_steps(at, track, walk->record);
}

DEVICE void walk_slice(const RecomputePass *args, const Linearization *at, Slice slice,
                       Indices next) {
  SliceWalk walk = begin_slice(&args->layout, at, slice);
  const uint32_t end_slot = (uint32_t)walk.track.end_slot;
  for (uint32_t slot = (uint32_t)walk.track.first_slot; slot < end_slot; slot += LANES) {
    const Indices views = next;
    if (slot + LANES < end_slot) next = stream_index(args->layout.slot_views, slot + LANES);
    Reals view[STEPPED_VIEW];
    gather_view(at, view_in(views), view);
    add_slots(at, &walk, slot, views, view);
  }
  end_slice(at, &walk);
}

/* A row of a run's entries. */
typedef struct Row {
  Indices entries, point;
  Mask is_real;
  Reals weight, record[POINT_RECORD]; /* once it is gathered */
} Row;

DEVICE Row row_from(const Layout *layout, Run run, int32_t first) {
  Row row;
  row.entries = entries_from(run, first, &row.is_real);
  row.point = stream_at_index(layout->entry_points, row.entries);
  return row;
}

DEVICE Indices first_points(const Layout *layout, Run run) {
  return row_from(layout, run, run.begin).point;
}

DEVICE Row gathered(const Linearization *at, Row row) {
  row.weight = entry_weights(at, row.entries, row.is_real);
  gather((const Real *)at->points, POINT_RECORD, row.point, POINT_RECORD, row.record);
  return row;
}

/* Stores one run's part of F'(F x - E y), and returns each lane's share of x' times that. */
DEVICE Reals walk_run(const RecomputePass *args, const Linearization *at, Run run, Indices points,
                      bool reads_ahead) {
  Reals view[STEPPED_VIEW];
  Reals sum[WIDTH];
  prefetch(args->layout.entry_points + run.begin, (run.end - run.begin) * 4L);
  Row next;
  Row row;
  next.entries = entries_from(run, run.begin, &next.is_real);
  next.point = points;
  broadcast_view(at, run.view, view);
  const Fold fold = fold_of(at, run.view);
  if (reads_ahead) {
    row = gathered(at, next);
    next = row_from(&args->layout, run, run.begin + LANES);
  }
  /* The compiler may ask for indices at a turn's very end, so they come two turns before their
   * row's work. */
  Indices after = row_from(&args->layout, run, run.begin + LANES).point;
  UNROLLED (i, WIDTH) sum[i] = splat(0);
  for (int32_t first = run.begin; first < run.end; first += LANES) {
    expect_records(&args->layout, args->layout.entry_points, first, at->points, POINT_RECORD);
    const Row latest = gathered(at, next);
    next = row_from(&args->layout, run, first + 2 * LANES);
    if (!reads_ahead) {
      const Indices farthest = next.point;
      next.entries = entries_from(run, first + LANES, &next.is_real);
      next.point = after;
      after = farthest;
      row = latest;
    }
    Reals u[2];
    const Projection seen =
        project_records(at, view, splat_index(run.view), row.record, row.point, row.weight);
    Reals y[3];
    fold_point_step(splat(fold.focal), row.record + AT_POINT_STEP, y);
    apply_jacobians(&seen, view, view + AT_STEP, y, u);
    add_to_view(&seen, u, sum);
    row = latest;
  }
  const Reals energy = unfold_sum(fold, view + AT_STEP, sum);
  STORE_TEAM_SUMS(sum, WIDTH, (Real *)args->partials + (int64_t)run.partial * WIDTH);
  return energy;
}

DEVICE void eliminate_slice(const RecomputePass *args, Slice slice, Indices views) {
  IN_OWN_CASE(args->at, walk_slice(args, &known, slice, views));
}

DEVICE Reals multiply_run(const RecomputePass *args, Run run, Indices points, bool reads_ahead) {
  Reals energy = splat(0);
  IN_OWN_CASE(args->at,
              energy = walk_run(args, &known, run, points, reads_ahead && own_case < USUAL_CASES));
  return energy;
}
