#include "model/residuals.h"

#include "model/rotation.h"
#include "problem/problem.h"
#include "support/error.h"

#include <stdlib.h>

#define Scalar double
#define TYPED(name) name
#include "model/lens.h"

static void residual_with(const sheaf_arrays *arrays, int64_t observation, const double rotation[4],
                          double residual[2]) {
  const int64_t pose = arrays->observation_poses[observation];
  const int64_t camera = arrays->pose_cameras[pose];
  double seen[3];
  rotate_vector(rotation, arrays->points + 3L * arrays->observation_points[observation], seen);
  UNROLLED (i, 3) seen[i] += arrays->poses[6 * pose + 3 + i];
  const double p[2] = {seen[0] / seen[2], seen[1] / seen[2]};
  Lens lens;
  apply_lens(arrays->camera_models[camera], arrays->intrinsics + camera * arrays->intrinsics_stride,
             p, &lens);
  UNROLLED (i, 2) residual[i] = lens.pixel[i] - arrays->pixels[2 * observation + i];
}

void observation_residual(const sheaf_arrays *arrays, int64_t observation, double residual[2]) {
  double rotation[4];
  quaternion_of(arrays->poses + 6L * arrays->observation_poses[observation], rotation);
  residual_with(arrays, observation, rotation, residual);
}

sheaf_status sheaf_problem_residuals(const sheaf_problem *problem, double *residuals,
                                     sheaf_error *error) {
  if (!problem || (!residuals && problem->arrays.observation_count))
    return fail(error, SHEAF_BAD_INPUT, "sheaf_problem_residuals was given a NULL argument");
  const sheaf_arrays *arrays = &problem->arrays;
  const size_t bytes = (arrays->pose_count + 1) * sizeof(double[4]);
  double(*rotations)[4] = malloc(bytes);
  if (!rotations) return fail_host_memory(error, bytes, "rotations");
  for (int64_t pose = 0; pose < arrays->pose_count; pose++)
    quaternion_of(arrays->poses + 6 * pose, rotations[pose]);
#pragma omp parallel for if (arrays->observation_count > 10000)
  for (int64_t i = 0; i < arrays->observation_count; i++)
    residual_with(arrays, i, rotations[arrays->observation_poses[i]], residuals + 2 * i);
  free(rotations);
  return SHEAF_OK;
}
