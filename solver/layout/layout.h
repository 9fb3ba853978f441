/* The two orders in which passes visit the observations.
 *
 * By point. A point's observations are its track, which takes 2^k lanes of a team; a slice is the
 * tracks that one team works on together, stored row by row, so that loads are coalesced. A slot
 * is one lane of one row. Tracks are sorted by k, then by length within windows, which leaves
 * little padding. If they are many, they are first sorted by their views, so that neighbours gather
 * the same records.
 *
 * By view. Entries are the observations sorted by window of points, then by view; a run is up to
 * about a thousand entries of one view, whose sum one team writes as a partial result. The points
 * of a window stay in the cache while all views pass over them. */
#pragma once

#include "backend/packing.h"

typedef struct __attribute__((aligned(16))) Slice {
  uint32_t first_row;
  int32_t rows;
  int32_t first_point;
  int16_t points, log_lanes;
} Slice;

typedef struct __attribute__((aligned(16))) Run {
  int32_t view;
  int32_t begin, end; /* entries */
  int32_t partial;    /* where its sum goes; those of a view lie together, in the views' order */
} Run;

typedef struct Layout {
  int64_t views, observations;
  int64_t points, all_points; /* those that are observed come first */
  int64_t slices, slots, runs;
  int32_t lanes;

  uint32_t *point_order; /* by point: its index in the problem */
  Slice *slice;
  int32_t *slot_views; /* padding holds ~view of the track's first observation */
  double *pixels[2];   /* by slot */

  Run *run;
  uint32_t *view_partials; /* by view, and one more: its first partial */
  int32_t *entry_points;
  uint32_t *entry_slots;
} Layout;

/* The slot of the observation number `rank` of the slice's track number `track`. */
PORTABLE int64_t slot_of(Slice slice, int lanes, int track, int64_t rank) {
  return (slice.first_row + (rank >> slice.log_lanes)) * lanes + (track << slice.log_lanes) +
         (rank & ((1 << slice.log_lanes) - 1));
}

/* The observations in the problem's order. They may still be on their way. */
typedef struct Observed {
  const Parcel *points, *poses, *pixels;
  uint32_t *by_slot; /* from layout_create: the observation that each slot holds or repeats */
} Observed;

/* By pose, on the back end: its view, and its place in an order that keeps near poses together. */
typedef struct PoseNumbers {
  const int32_t *views, *places;
} PoseNumbers;

/* Finds both orders from the indices alone, and releases those. */
C_LINKAGE void layout_create(Layout *layout, Backend *backend, const sheaf_arrays *arrays,
                             Observed *observed, PoseNumbers numbers);
/* Completes the layout, and releases the rest of what was observed. */
C_LINKAGE void layout_take_pixels(Layout *layout, Backend *backend, const Observed *observed);
