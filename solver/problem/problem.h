/* The scene, as the caller or a file gave it. */
#pragma once

#include <sheaf/sheaf.h>

enum { PROBLEM_MAX_PARTS = 1000000000, PROBLEM_MAX_OBSERVATIONS = 2000000000 };

struct sheaf_problem {
  sheaf_arrays arrays; /* the counts, and read-only aliases of the arrays below */
  double *poses, *intrinsics, *points, *pixels;
  int32_t *pose_cameras, *camera_models, *observation_poses, *observation_points;
  bool *constant[3]; /* by sheaf_part; NULL while none of that part is held */
  uint64_t revision; /* rises whenever the parameters change */
  sheaf_format format;
  void *extras; /* what a file holds besides the problem, for writing it back */
  void (*free_extras)(void *extras);
};

/* Most cameras have the model of the one before, and what follows from it is then known. */
static inline bool repeats_model(const sheaf_problem *problem, int64_t camera) {
  return camera && problem->camera_models[camera] == problem->camera_models[camera - 1];
}

bool problem_has_principal_points(const sheaf_problem *problem);
