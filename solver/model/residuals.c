#include "model/residuals.h"

#include "model/intrinsics.h"
#include "model/rotation.h"
#include "model/scalar_distortion.h"
#include "problem/problem.h"
#include "support/error.h"

#include <stdlib.h>

/* What the observations of one pose share. */
typedef struct Projector {
  double rotation[4], translation[3];
  double lens[MAX_INTRINSICS];
  int distortion;
} Projector;

static Projector projector_of(const sheaf_arrays *arrays, int64_t pose) {
  const int64_t camera = arrays->pose_cameras[pose];
  const CameraModel *model = camera_model(arrays->camera_models[camera]);
  Projector out = {.distortion = model->distortion};
  quaternion_of(arrays->poses + POSE_SIZE * pose, out.rotation);
  UNROLLED (i, 3) out.translation[i] = arrays->poses[POSE_SIZE * pose + 3 + i];
  place_intrinsics(model, arrays->intrinsics + camera * arrays->intrinsics_stride, false, out.lens);
  if (count_role(model, 'f', model->size) == 1) out.lens[1] = out.lens[0];
  return out;
}

static void residual_with(const sheaf_arrays *arrays, int64_t observation, const Projector *by,
                          double residual[2]) {
  double seen[3];
  rotate_vector(by->rotation, arrays->points + 3L * arrays->observation_points[observation], seen);
  UNROLLED (i, 3) seen[i] += by->translation[i];
  const double p[2] = {seen[0] / seen[2], seen[1] / seen[2]};
  const Distorted distorted = distort(by->distortion, by->lens + GENERAL_FOCALS, p);
  UNROLLED (i, 2)
    residual[i] = by->lens[i] * distorted.value[i] + by->lens[GENERAL_PRINCIPAL + i] -
                  arrays->pixels[2 * observation + i];
}

void observation_residual(const sheaf_arrays *arrays, int64_t observation, double residual[2]) {
  const Projector projector = projector_of(arrays, arrays->observation_poses[observation]);
  residual_with(arrays, observation, &projector, residual);
}

sheaf_status sheaf_problem_residuals(const sheaf_problem *problem, double *residuals,
                                     sheaf_error *error) {
  if (!problem || (!residuals && problem->arrays.observation_count))
    return fail(error, SHEAF_BAD_INPUT, "sheaf_problem_residuals was given a NULL argument");
  const sheaf_arrays *arrays = &problem->arrays;
  const size_t bytes = (arrays->pose_count + 1) * sizeof(Projector);
  Projector *projectors = calloc(1, bytes);
  if (!projectors) return fail_host_memory(error, bytes, "the poses' projections");
  for (int64_t pose = 0; pose < arrays->pose_count; pose++)
    projectors[pose] = projector_of(arrays, pose);
#pragma omp parallel for if (arrays->observation_count > 10000)
  for (int64_t i = 0; i < arrays->observation_count; i++)
    residual_with(arrays, i, &projectors[arrays->observation_poses[i]], residuals + 2 * i);
  free(projectors);
  return SHEAF_OK;
}
