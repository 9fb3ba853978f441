/* What `sheaf datasets info` finds in a problem. */
#pragma once

#include <sheaf/sheaf.h>

/* Tracks of 0, 1, 2, 3 to 4, 5 to 8 and so on. */
enum { TRACK_CLASSES = 33 };

typedef struct Survey {
  int64_t tracks[TRACK_CLASSES]; /* points in each class */
  int64_t shortest_track, median_track, longest_track;
  int64_t blind_cameras;
  int64_t behind, not_finite, repeated; /* observations */
  int64_t components;                   /* groups of cameras that share no point with another */
  double nearest_depth;                 /* the least magnitude; infinite without observations */
} Survey;

Survey survey_problem(const sheaf_arrays *arrays);

/* The longest track in a class. */
static inline int64_t track_class_limit(int index) { return ((int64_t)1 << index) / 2; }
