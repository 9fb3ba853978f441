/* The kinds of generated scene: where the cameras stand, and which of them see a point. */
#pragma once

#include "datasets/geometry.h"

#include <stddef.h>

typedef struct Shape {
  const char *name;
  double focal_length; /* pixels */
  double depth;        /* of a typical point */
  double drift;        /* a frame's error in heading (radians) and in scale (its logarithm) */
  void (*place_cameras)(Stance *cameras, int64_t count, Draws *draws);
  /* At least 2. */
  int64_t (*longest_track)(int64_t count);
  /* A point near the camera `anchor`, and the `length` cameras that see it, in rising order. */
  Vector (*place_point)(const Stance *cameras, int64_t count, int64_t anchor, int64_t length,
                        Draws *draws, int32_t *viewers);
} Shape;

/* The shapes in turn; NULL past the last. */
const Shape *shape_at(size_t index);

/* For qsort. */
int compare_camera_numbers(const void *a, const void *b);
