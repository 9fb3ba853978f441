/* For passes: walking a slice or a run, and projecting from the rounded records. */
#pragma once

#include "model/observation.h"
#include "scene/scene.h"

/* A slice, as each of its lanes sees it. */
typedef struct Track {
  Indices point;
  Mask leads; /* one lane of each track */
  int64_t first_slot, end_slot;
  int log_lanes;
} Track;

DEVICE Track track_of(Slice slice) {
  const Indices number = lane_numbers() >> slice.log_lanes;
  const Mask has_track = number < slice.points;
  Track track;
  track.point = slice.first_point + choose_index(has_track, number, splat_index(slice.points - 1));
  track.leads = has_track & (number << slice.log_lanes == lane_numbers());
  track.first_slot = (int64_t)slice.first_row * LANES;
  track.end_slot = track.first_slot + (int64_t)slice.rows * LANES;
  track.log_lanes = slice.log_lanes;
  return track;
}

/* The view of a slot, padding too. */
DEVICE Indices view_in(Indices slot_views) { return slot_views ^ (slot_views >> 31); }

/* The view to read from. Gathering bounds the passes by point, and lanes that read one address cost
 * as much as one. So a wide lens that views share is taken from the first of them. */
DEVICE Indices holder_of(const Linearization *at, Indices view, bool is_lens) {
  if (!GENERAL_LENS || !is_lens) return view;
  return view & ((at->first_sharers - 1 - view) >> 31); /* 0 for a sharer */
}

DEVICE Reals one_if(Mask mask) { return choose(mask, splat(1), splat(0)); }

DEVICE Reals slot_weights(const Linearization *at, int64_t slot, Indices slot_views) {
  return at->weights ? load((const Real *)at->weights + slot) : one_if(slot_views >= 0);
}

/* A GPU's passes by view go backwards, and so begin with what a pass by point has left in the
 * cache. A CPU's go forwards, for expect_records. */
DEVICE Run run_in_turn(const Layout *layout, int64_t index) {
#ifdef __CUDACC__
  return layout->run[layout->runs - 1 - index];
#else
  return layout->run[index];
#endif
}

/* For a row some way after `entry`, in whatever run. `indices` has each entry's record. */
DEVICE void expect_records(const Layout *layout, const int32_t *indices, int32_t entry,
                           const void *records, int reals) {
  enum { AHEAD = 64 };
  const int64_t first = (int64_t)entry + AHEAD;
  if (first + LANES > layout->observations) return;
  UNROLLED (lane, LANES)
    expect((const Real *)records + (size_t)(uint32_t)indices[first + lane] * reals);
}

/* The entries of a run from `first` on. Lanes past its end repeat its last entry. */
DEVICE Indices entries_from(Run run, int32_t first, Mask *is_real) {
  const Indices entries = first + lane_numbers();
  *is_real = entries < run.end;
  return choose_index(*is_real, entries, splat_index(run.end - 1));
}

DEVICE Reals entry_weights(const Linearization *at, Indices entries, Mask is_real) {
  if (!at->entry_weights) return one_if(is_real);
  return choose(is_real, load_at((const Real *)at->entry_weights, entries), splat(0));
}

/* `view` and `position` are the records of `view_index` and `point`. */
DEVICE Projection project_records(const Linearization *at, const Reals *view, Indices view_index,
                                  const Reals *position, Indices point, Reals weight) {
  Reals offset[3];
  UNROLLED (i, 3) offset[i] = position[i] - view[AT_CENTRE + i];
  if (!REAL_IS_DOUBLE && at->point_lows) {
    Reals point_low[LOW_RECORD];
    Reals view_low[LOW_RECORD];
    gather((const Real *)at->point_lows, LOW_RECORD, point, LOW_RECORD, point_low);
    gather((const Real *)at->view_lows, LOW_RECORD, view_index, LOW_RECORD, view_low);
    UNROLLED (i, 3) offset[i] += point_low[i] - view_low[i];
  }
  return project(view, at->distortion, offset, weight);
}
