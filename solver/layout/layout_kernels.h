/* The steps that build a layout. */
#pragma once

#include "layout/layout.h"

/* A track's class is 5 - k, and the last class holds the points that nothing observes. Its key is
 * the class, then the window, then the rows counted down. */
enum { TRACK_CLASSES = 7, MOST_ROW_BITS = 11, TRACK_WINDOW_BITS = 13 };

typedef struct ListObservations {
  Received points;
  uint32_t *keys, *observations;
  bool *is_unsorted;
} ListObservations;
DECLARE_KERNEL(list_observations, ListObservations);

typedef struct Tracks {
  Layout layout;
  const uint32_t *starts;        /* by the problem's point: its place in `observations` */
  const uint32_t *observations;  /* sorted by point */
  int32_t most_rows;             /* unless a track has the whole team */
  int32_t row_bits, class_shift; /* in a key */
  uint32_t *keys;
  uint32_t class_points[TRACK_CLASSES + 1], class_slices[TRACK_CLASSES]; /* the first of each */
  uint32_t *slice_rows;
} Tracks;
DECLARE_KERNEL(key_tracks, Tracks);
DECLARE_KERNEL(cut_slices, Tracks);
DECLARE_KERNEL(place_slices, Tracks);

/* A point's key is the lowest place of its poses and the highest, cut to 32 bits. */
typedef struct KeyPoints {
  Tracks tracks;
  Received observation_poses;
  const int32_t *pose_places;
  int32_t place_bits, dropped_bits;
} KeyPoints;
DECLARE_KERNEL(key_points, KeyPoints);

/* A bin is one view in one window of points. */
typedef struct Bins {
  int64_t window_points, windows;
  int32_t run_length;
  uint32_t *slot_bins; /* padding comes after all bins */
  int32_t *slot_points;
  const uint32_t *starts;
  uint32_t *first_runs; /* by window and view, then counting on by view and window, for partials */
} Bins;

typedef struct FillSlots {
  Tracks tracks;
  Bins bins;
  Received observation_poses;
  const int32_t *pose_views;
  uint32_t *slot_observations;
} FillSlots;
DECLARE_KERNEL(fill_slots, FillSlots);

typedef struct PlacePixels {
  Layout layout;
  const uint32_t *slot_observations;
  Received pixels;
} PlacePixels;
DECLARE_KERNEL(place_pixels, PlacePixels);

typedef struct CutRuns {
  Layout layout;
  Bins bins;
} CutRuns;
DECLARE_KERNEL(find_entry_points, CutRuns);
DECLARE_KERNEL(count_runs, CutRuns);
DECLARE_KERNEL(cut_runs, CutRuns);
