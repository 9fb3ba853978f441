/* A problem that grows item by item, as a reader meets them. */
#pragma once

#include "formats/extras.h"

/* The lists are the arrays of sheaf_arrays. */
typedef struct Draft {
  int64_t intrinsics_stride;
  Buffer poses, pose_cameras, camera_models, intrinsics, points;
  Buffer observation_poses, observation_points, pixels;
  Extras extras;
} Draft;

void draft_add_observation(Draft *draft, int64_t pose, int64_t point, int64_t key,
                           const double pixel[2]);

/* Whether every item so far found memory. */
sheaf_status draft_status(Draft *draft, sheaf_error *error);

/* Uses the draft up. If `status` is a failure it only frees it, and returns that. Free the problem
 * after a failure too. */
sheaf_status draft_finish(Draft *draft, sheaf_status status, sheaf_format format,
                          sheaf_problem **problem, sheaf_error *error);
