#include "formats/extras.h"

#include <inttypes.h>
#include <stdio.h>

const Extras *extras_of(const sheaf_problem *problem) {
  static const Extras NONE = {0};
  return problem->extras ? problem->extras : &NONE;
}

Colour point_colour(const sheaf_problem *problem, int64_t point) {
  const Extras *extras = extras_of(problem);
  return extras->colours.size ? ITEMS(extras->colours, Colour)[point] : (Colour){{192, 192, 192}};
}

const double *unchanged_rotation(const sheaf_problem *problem, int64_t pose) {
  const Extras *extras = extras_of(problem);
  if (!extras->rotations.size) return NULL;
  const GivenRotation *given = ITEMS(extras->rotations, GivenRotation) + pose;
  for (int i = 0; i < 3; i++)
    if (given->angle_axis[i] != problem->poses[6 * pose + i]) return NULL;
  return given->numbers;
}

void name_observation(const sheaf_problem *problem, int64_t observation, char *name, size_t size) {
  const Extras *extras = extras_of(problem);
  const int32_t pose = problem->observation_poses[observation];
  const int32_t point = problem->observation_points[observation];
  if (extras->point_ids.size)
    snprintf(name, size, "the observation of point %" PRId64 " in image %" PRId64 " (2D point %d)",
             ITEMS(extras->point_ids, int64_t)[point], ITEMS(extras->images, ColmapImage)[pose].id,
             ITEMS(extras->keys, int32_t)[observation]);
  else
    snprintf(name, size, "observation %" PRId64 " (camera %d, point %d, all counted from 0)",
             observation, pose, point);
}

bool is_unregistered(const sheaf_arrays *arrays, int64_t pose) {
  const int32_t camera = arrays->pose_cameras[pose];
  bool zero = arrays->camera_models[camera] == SHEAF_CAMERA_BAL &&
              arrays->intrinsics[camera * arrays->intrinsics_stride] == 0;
  for (int i = 0; i < 6; i++) zero = zero && arrays->poses[6 * pose + i] == 0;
  return zero;
}
