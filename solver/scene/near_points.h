/* For passes in fp32: points that almost touch a camera.
 *
 * A point's sensitivity is the norm of its E, and goes with the inverse of its least depth. Its
 * share of S is the difference of two terms as large as the sensitivity squared, whose rounding can
 * outweigh the damping of the whole scene. So a near point's C is raised by about as much as that
 * difference may err. This only damps the point, and moves no optimum. */
#pragma once

#include "scene/point_block.h"

/* A point is near from this many times the mean sensitivity on, which at most 1 in 32 can have. */
#define NEAR_SENSITIVITY 32.0
#define STIFFENING_RATE 1e-7
#define MOST_STIFFENING 3e-5

DEVICE Doubles sensitivity_of(const PointNormal *normal) {
  const Doubles square = trace_of(normal);
  return choose64(below64(splat64(0), square), square * reciprocal_root64(square), splat64(0));
}

/* The error grows with the condition of E, and that with the sensitivity of the nearest view over
 * those of the others. */
DEVICE void stiffen_near_points(double mean_sensitivity, PointNormal *normal) {
  const double least = NEAR_SENSITIVITY * mean_sensitivity;
  const Mask is_near = below64(splat64(least * least), trace_of(normal));
  if (!any_lane(is_near)) return;
  const Doubles excess = (sensitivity_of(normal) - least) * reciprocal64(splat64(mean_sensitivity));
  const Doubles share = -larger64(-STIFFENING_RATE * excess, splat64(-MOST_STIFFENING));
  UNROLLED (i, 6) normal->C[i] *= choose64(is_near, 1 + share, splat64(1));
}
